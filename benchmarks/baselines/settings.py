"""The real settings, plus the handlers that ours are measured against."""

from config.settings import *  # noqa: F403

ROOT_URLCONF = "benchmarks.baselines.urls"
