"""Settings, from the environment or a `.env` file."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, TypeVar
from urllib.parse import unquote
from zoneinfo import ZoneInfo

from dotenv import dotenv_values
from pydantic import BeforeValidator, Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from bot.workflow.sources.schedule import Schedule, read_schedule
from matching.errors import BadInput
from matching.fields.declarations import MOST_FIELDS, BadDeclaration, declared_fields
from matching.fields.registry import BUILT_IN, Fields
from scraping.config.yaml_text import MAX_BYTES, key_lines, load_yaml


def _split(value: object) -> object:
    return tuple(value.replace(",", " ").split()) if isinstance(value, str) else value


Loaded = TypeVar("Loaded", bound=BaseSettings)
CommaSeparated = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split)]
CERTIFICATE_SETTINGS = ("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE")
"""OpenSSL and requests look for these in the environment alone, so those in `.env` are put there."""
_PROXY = re.compile(r"http://([\w.~%!$&'()*+,;=:-]+@)?([\w.-]+|\[[0-9A-Fa-f:]+\]):(?P<port>\d{1,5})/?", re.ASCII)


class FieldSettings(BaseSettings):
    """All that `compare` needs, so that a slip in another setting does not stop it."""

    model_config = SettingsConfigDict(
        env_prefix="INTAKE_", env_file=".env", env_file_encoding="utf-8-sig", env_ignore_empty=True, extra="ignore"
    )

    fields: Path | None = None

    def declared_fields(self) -> Fields:
        if not self.fields:
            return BUILT_IN
        return read_declarations(read_settings_file("INTAKE_FIELDS", self.fields), f"INTAKE_FIELDS: {self.fields}")


class Settings(FieldSettings):
    bot_token: SecretStr | None = Field(None, validation_alias="SLACK_BOT_TOKEN")
    app_token: SecretStr | None = Field(None, validation_alias="SLACK_APP_TOKEN")
    slack_api_url: str = Field("https://slack.com/api/", validation_alias="SLACK_API_URL")
    mongodb_uri: SecretStr | None = Field(None, validation_alias="MONGODB_URI")
    channel: str = ""
    reviewers: CommaSeparated = ()
    timezone: ZoneInfo = ZoneInfo("UTC")
    data_dir: Path = Path("~/.local/share/intake-watcher")
    allow_hosts: CommaSeparated = ()
    proxy: SecretStr | None = None
    no_proxy: CommaSeparated = ()
    catalogue: Path | None = None
    catalogue_uri: SecretStr | None = None
    parallel_runs: int = Field(220, ge=1, le=500)
    keep_days: int = Field(90, ge=56, le=36_500)  # The digest looks back eight weeks.
    digest: str = "Mondays 09:00"

    @field_validator("data_dir", "catalogue")
    @classmethod
    def _expand_home(cls, path: Path | None) -> Path | None:
        return path and Path(os.path.expanduser(path))  # noqa: PTH111 (Path.expanduser raises on an unknown user)

    @field_validator("timezone", mode="wrap")
    @classmethod
    def _is_a_zone(cls, name: object, as_zone: Callable[[object], ZoneInfo]) -> ZoneInfo:
        try:
            return as_zone(name)
        except (ValidationError, OSError):  # Zones are files, and "Europe" is a folder.
            raise ValueError("that is not a time zone, such as Europe/London or UTC") from None

    @field_validator("channel")
    @classmethod
    def _is_no_name(cls, channel: str) -> str:
        # Slack would post to a name, but could then neither edit the message nor find it again.
        if channel.startswith("#") or channel.islower():
            raise ValueError("give the channel's id, such as C0123ABCD, from the foot of its About tab")
        return channel.strip()

    @field_validator("reviewers")
    @classmethod
    def _are_ids(cls, reviewers: tuple[str, ...]) -> tuple[str, ...]:
        if wrong := [who for who in reviewers if not re.fullmatch(r"[UWS][A-Z0-9_]+", who)]:
            raise ValueError(f"{wrong[0][:8]}… is not a user or user-group id, such as U0123ABCD or S0123ABCD")
        return reviewers

    @field_validator("proxy")
    @classmethod
    def _is_http_proxy(cls, proxy: SecretStr | None) -> SecretStr | None:
        if proxy is None:
            return None
        url = proxy.get_secret_value().strip()
        parts = _PROXY.fullmatch(url)
        if not (parts and 0 < int(parts["port"]) < 65_536 and unquote(url).isascii()):
            raise ValueError(
                "give http://host:port or http://user:password@host:port, in ASCII, "
                "with any @, / or other such mark in the password percent-encoded"
            )
        return SecretStr(url)

    @property
    def proxy_url(self) -> str | None:
        return self.proxy.get_secret_value() if self.proxy else None

    @property
    def uri(self) -> str | None:
        return self.mongodb_uri.get_secret_value().strip() if self.mongodb_uri else None

    @property
    def team_uri(self) -> str | None:
        """The server of the team's own collection, if that is not the bot's."""
        return self.catalogue_uri.get_secret_value().strip() if self.catalogue_uri else None

    def digest_schedule(self) -> Schedule:
        try:
            return read_schedule(self.digest)
        except BadInput as fault:
            raise BadInput(f"INTAKE_DIGEST: {fault}") from None

    def slack_tokens(self) -> tuple[str, str]:
        tokens = {"SLACK_BOT_TOKEN": self.bot_token, "SLACK_APP_TOKEN": self.app_token}
        if not (self.bot_token and self.app_token):
            missing = " and ".join(name for name, token in tokens.items() if not token)
            raise BadInput(f"Set {missing}, in the environment or in .env. The README says where to find them.")
        return self.bot_token.get_secret_value().strip(), self.app_token.get_secret_value().strip()

    def secrets(self) -> list[str]:
        """Everything that must never reach a log."""
        addresses = filter(None, (self.uri, self.team_uri, self.proxy_url))
        passwords = [each for address in addresses for each in re.findall(r"://[^:/]*:(.+)@", address)]
        tokens = [token.get_secret_value().strip() for token in (self.bot_token, self.app_token) if token]
        return [*tokens, *passwords, *map(unquote, passwords), *scraper_secrets().values()]


def read_settings_file(setting: str, path: Path) -> bytes:
    try:
        with open(os.path.expanduser(path), "rb") as file:  # noqa: PTH111, PTH123
            return file.read(MAX_BYTES + 1)  # Enough for the YAML loader to know that it is too large.
    except OSError as error:
        raise BadInput(f"{setting}: cannot read {path}: {error.strerror}.") from None


def read_declarations(text: str | bytes, file_name: str) -> Fields:
    """Reads the file in which a team declares its own fields."""
    documents = [document for document in load_yaml(text, file_name) if document is not None] or [{}]
    if len(documents) > 1 or not isinstance(declarations := documents[0], dict):
        raise BadInput(f"{file_name}, line 1: expected one field on each line, as in `deadline: {{kind: date}}`.")
    if len(declarations) > MOST_FIELDS:
        raise BadInput(f"{file_name} declares {len(declarations):,} fields, and the limit is {MOST_FIELDS}.")
    try:
        return declared_fields(declarations)
    except BadDeclaration as fault:
        lines = key_lines(text)
        line = lines.get((fault.field, fault.key)) or lines.get((fault.field,), 1)
        raise BadInput(f"{file_name}, line {line}: {fault}") from None


def scraper_secrets() -> dict[str, str]:
    """The variables that the operator has set aside for sources. No other can reach a request."""
    return {name: value for name, value in _variables().items() if name.startswith("INTAKE_SECRET_")}


def load_settings() -> Settings:
    settings = _loaded(Settings)
    for name, path in _variables().items():
        if name in CERTIFICATE_SETTINGS:
            os.environ[name] = os.path.expanduser(path)  # noqa: PTH111
    return settings


def load_fields() -> Fields:
    return _loaded(FieldSettings).declared_fields()


def _variables() -> dict[str, str]:
    variables = {**dotenv_values(".env", encoding="utf-8-sig"), **os.environ}
    return {name: value for name, value in variables.items() if value}


def _loaded(settings: type[Loaded]) -> Loaded:
    try:
        return settings()
    except UnicodeDecodeError:
        raise BadInput("The .env file is not UTF-8. Save it again as UTF-8.") from None
    except ValidationError as error:
        # The rejected value is left out: it may be a secret.
        faults = (
            f"INTAKE_{str(fault['loc'][0]).upper()}: {fault['msg'].removeprefix('Value error, ')}"
            for fault in error.errors()
        )
        raise BadInput("; ".join(faults)) from None
