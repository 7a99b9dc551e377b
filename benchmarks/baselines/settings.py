"""The real server, with the handlers that ours are measured against added to it."""

from config.settings import *  # noqa: F403

ROOT_URLCONF = "benchmarks.baselines.urls"
