"""Settings, from the environment or a `.env` file."""

from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from matching.errors import BadInput


def _split(value: object) -> object:
    return tuple(value.replace(",", " ").split()) if isinstance(value, str) else value


CommaSeparated = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="INTAKE_", env_file=".env", env_file_encoding="utf-8-sig", env_ignore_empty=True, extra="ignore"
    )

    bot_token: SecretStr | None = Field(None, validation_alias="SLACK_BOT_TOKEN")
    app_token: SecretStr | None = Field(None, validation_alias="SLACK_APP_TOKEN")
    slack_api_url: str = Field("https://slack.com/api/", validation_alias="SLACK_API_URL")
    mongodb_uri: SecretStr | None = Field(None, validation_alias="MONGODB_URI")
    channel: str = ""
    reviewers: CommaSeparated = ()
    timezone: ZoneInfo = ZoneInfo("UTC")
    data_dir: Path = Path("~/.local/share/intake-watcher")
    allow_hosts: CommaSeparated = ()
    catalogue: Path | None = None
    parallel_runs: int = Field(8, ge=1, le=200)
    keep_days: int = Field(90, ge=15)
    digest: str = "Mondays 09:00"


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        # The rejected value is left out: it may be a secret.
        faults = (f"INTAKE_{str(fault['loc'][0]).upper()}: {fault['msg']}" for fault in error.errors())
        raise BadInput("; ".join(faults)) from None
