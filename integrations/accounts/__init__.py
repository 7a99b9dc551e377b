"""This package has what concerns people: membership, invitations, password links and two-factor sign-in."""
