"""Date formats, laid out as Django's FORMAT_MODULE_PATH setting expects them."""
