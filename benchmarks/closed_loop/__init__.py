"""A simulated game whose lobbies are formed from the ratings under test."""
