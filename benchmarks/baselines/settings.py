"""These settings run the real server, and add the handlers that ours are measured against."""

from config.settings import *  # noqa: F403

ROOT_URLCONF = "benchmarks.baselines.urls"
