"""Settings come from the environment or `.env`. docs/configuration.md describes each variable."""

import os
import re
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from csp.constants import NONE, SELF
from psycopg import IsolationLevel

from config.folders import default_data_folder, ensure_readable_home
from integrations.addresses import parse_networks
from integrations.installation.secret_files import read_secret, stored_secret

BASE_DIR = Path(__file__).resolve().parent.parent
IN_A_CHECKOUT = (BASE_DIR / "manage.py").exists()


class Env(environ.Env):  # type: ignore[misc]
    """Stop the program on an invalid value, with one line that names the variable."""

    def get_value(self, var: str, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().get_value(var, *args, **kwargs)
        except ValueError as error:
            raise SystemExit(f"{var}: {error}") from None


env = Env()
if Path(".env").exists():
    env.read_env(Path.cwd() / ".env", encoding="utf-8-sig")
# An empty variable is the same as none.
env.ENVIRON = {name: value.strip() for name, value in os.environ.items() if value.strip()}

data_dir = env("LADDERKEEP_DATA_DIR", Path, None) or (BASE_DIR / "data" if IN_A_CHECKOUT else default_data_folder())
DATA_DIR: Path = data_dir.expanduser().resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
ensure_readable_home(fallback=DATA_DIR)

# The secrets are read directly, as `env(...)` would take one that starts with $ for the name of another variable.
SECRET_KEY: str = env.ENVIRON.get("LADDERKEEP_SECRET_KEY") or stored_secret(DATA_DIR / "secret_key")
# Empty if the secret is missing. One is generated only for a new database.
PLAYER_KEY_SECRET: str = env.ENVIRON.get("LADDERKEEP_PLAYER_KEY_SECRET") or read_secret(DATA_DIR / "player_key_secret")
METRICS_TOKEN: str = env.ENVIRON.get("LADDERKEEP_METRICS_TOKEN", "")

DEBUG: bool = env.bool("LADDERKEEP_DEBUG", False)
REQUIRE_TWO_FACTOR: bool = env.bool("LADDERKEEP_REQUIRE_TWO_FACTOR", False)
WORKER_THREADS: int = env.int("LADDERKEEP_THREADS", 4)
ANONYMOUS_RATE_LIMIT: int = env.int("LADDERKEEP_ANONYMOUS_RATE_LIMIT", 600)
LOG_LEVEL: str = env.str("LADDERKEEP_LOG_LEVEL", "info").upper()
PUBLIC_URL: str = env.str("LADDERKEEP_PUBLIC_URL", "").removesuffix("/")
DATABASE_URL: str = env.str("DATABASE_URL", "")
if WORKER_THREADS < 1:
    raise SystemExit("LADDERKEEP_THREADS: this must be a whole number, 1 or more")
if ANONYMOUS_RATE_LIMIT < 0:
    raise SystemExit("LADDERKEEP_ANONYMOUS_RATE_LIMIT: this must be a number of requests a minute, or 0 for no limit")
if LOG_LEVEL not in ("DEBUG", "INFO", "WARNING", "ERROR"):
    raise SystemExit("LADDERKEEP_LOG_LEVEL: this must be debug, info, warning or error")
if PUBLIC_URL and not re.fullmatch(r"https?://[^/\s]+", PUBLIC_URL):
    raise SystemExit("LADDERKEEP_PUBLIC_URL: this must look like https://ladder.example.com, with no path")
if DATABASE_URL and not DATABASE_URL.startswith(("postgres://", "postgresql://", "sqlite://")):
    raise SystemExit("DATABASE_URL: this must look like postgres://user:password@host/name")

TRUSTED_PROXIES = env("LADDERKEEP_TRUSTED_PROXIES", parse_networks, ())
WEBHOOK_NETWORKS = env("LADDERKEEP_WEBHOOK_NETWORKS", parse_networks, ())
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.str("LADDERKEEP_ALLOWED_HOSTS", "").replace(",", " ").split()]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https://"):
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    # A lobby follows no redirect, and a probe may well come over plain HTTP.
    SECURE_REDIRECT_EXEMPT = ["^api/integration/", "^healthz$", "^metrics$"]
    SECURE_HSTS_SECONDS = 30 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    # Preloading takes a year's promise for a whole domain, which is its owner's to make.
    SILENCED_SYSTEM_CHECKS = ["security.W021"]

# Well under the 15 s after which DotMatchmaker gives up on a request.
LOCK_TIMEOUT_SECONDS = 5
# For each query of a request. Jobs and commands have no limit.
QUERY_TIMEOUT_SECONDS = 10

embedded: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "ladderkeep.sqlite3"}
database = env("DATABASE_URL", env.db_url_config, embedded)
if database["ENGINE"].endswith("sqlite3"):
    # SQLite gives its side files the mode of this one.
    if not Path(database["NAME"]).exists():
        Path(database["NAME"]).touch(mode=0o600)
    database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": LOCK_TIMEOUT_SECONDS,
        # secure_delete keeps an erased name out of free pages. The limits are 64 MiB, 10,000 pages and 8,000 KiB.
        "init_command": "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;"
        "PRAGMA journal_size_limit = 67108864; PRAGMA wal_autocheckpoint = 10000; PRAGMA cache_size = -8000;",
    }
else:
    database["ENGINE"] = "integrations.database.postgresql"
    database["OPTIONS"] = {
        "connect_timeout": 3,
        "tcp_user_timeout": 10_000,
        "prepare_threshold": 5,
        **database.get("OPTIONS", {}),
        # Sent with each BEGIN. The locks work only if each statement sees what was committed before it.
        "isolation_level": IsolationLevel.READ_COMMITTED,
    }
DATABASES = {"default": {**database, "CONN_MAX_AGE": None}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "config",
    "integrations",
    "playlists",
    "ratings",
    "config.admin_config.AdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "django_otp",
    "django_otp.plugins.otp_static",
    "django_otp.plugins.otp_totp",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "config.serving.middleware.observe",
    "config.serving.middleware.log_refusals",
    "django.middleware.security.SecurityMiddleware",
    "config.serving.middleware.answer_gateway_refusals",
    "config.serving.middleware.answer_machines",
    "csp.middleware.CSPMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "config.serving.resent_forms.answer_resent_forms",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django_otp.middleware.OTPMiddleware",
    "integrations.accounts.two_factor.require_second_factor",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
    "config.serving.middleware.DatabaseOutage",
]
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        **dict.fromkeys(("default-src", "base-uri", "frame-ancestors"), (NONE,)),
        **dict.fromkeys(("script-src", "style-src", "img-src", "connect-src", "form-action"), (SELF,)),
    }
}
ROOT_URLCONF = "config.urls"
WSGI_APPLICATION = "config.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # In an installed package, these are the templates of the `config` app.
        "DIRS": [BASE_DIR / "templates"] if IN_A_CHECKOUT else [],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "libraries": {"ladder": "ratings.pages.tags", "admin_frame": "ratings.admin.frame"},
        },
    }
]
STATIC_URL = "/static/"
# Static files are served from the packages themselves, so that an install needs no collectstatic.
WHITENOISE_USE_FINDERS = True
TIME_ZONE = "UTC"
USE_I18N = False
FORMAT_MODULE_PATH = "integrations.admin.formats"

LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "admin:index"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "config.sign_in.UnknownNames",
    "django.contrib.auth.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
] + [{"NAME": "config.sign_in.NewPassword"}]
OTP_TOTP_ISSUER = "Ladderkeep"
# A lockout is temporary, and is by name and address. By address alone, one guesser behind a proxy locks out everybody.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = True
# Otherwise each try during a lockout would be appended to its row, and would extend the lockout.
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_LOCKOUT_TEMPLATE = "lockout.html"
AXES_CLIENT_IP_CALLABLE = "integrations.addresses.client_address"
AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = False

REST_FRAMEWORK: dict[str, object] = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["integrations.api.authentication.TokenAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": [
        "integrations.api.permissions.IsAppOrServer",
        "integrations.api.permissions.HasScope",
    ],
    "DEFAULT_THROTTLE_CLASSES": ["integrations.api.rate_limit.CredentialThrottle"],
    "DEFAULT_PARSER_CLASSES": ["integrations.api.codecs.JsonParser"],
    "DEFAULT_RENDERER_CLASSES": ["integrations.api.codecs.JsonRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "integrations.api.codecs.JsonOnlyNegotiation",
    "DEFAULT_SCHEMA_CLASS": "integrations.api.openapi.MsgspecSchema",
    "EXCEPTION_HANDLER": "integrations.api.errors.handle_exception",
    "UNAUTHENTICATED_USER": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Ladderkeep",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "SORT_OPERATIONS": False,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {
        "deepLinking": True,
        "validatorUrl": None,
        "tryItOutEnabled": True,
        "defaultModelsExpandDepth": 0,
    },
    "POSTPROCESSING_HOOKS": ["integrations.api.openapi.introduce"],
    "APPEND_COMPONENTS": {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "config.serving.logs.JsonFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": LOG_LEVEL},
    "loggers": {
        "axes": {"level": "WARNING"},
        "environ": {"level": "WARNING"},
        "django": {"handlers": [], "level": "ERROR"},
    },
}
