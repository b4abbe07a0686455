"""Where tables are kept, so that queries find them from any folder."""

import os
from pathlib import Path

from holdline_cli._game.variant import Variant
from holdline_cli._support.errors import FileError
from holdline_cli._support.files import reason


def home_folder() -> Path:
    if chosen := os.environ.get("HOLDLINE_HOME"):
        return Path(chosen).expanduser()
    import platformdirs

    return platformdirs.user_data_path("holdline", appauthor=False)


def made_home_folder() -> Path:
    folder = home_folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FileError(
            f"cannot make the folder {folder}: {reason(error)}. "
            "Set HOLDLINE_HOME to a folder that you can write to"
        ) from error
    return folder


def file_stem(variant: Variant) -> str:
    return f"{variant.size}-{variant.rules}" + (f"-max{variant.limit}" if variant.limit else "")


def stored_table(variant: Variant) -> Path:
    return home_folder() / f"{file_stem(variant)}.parquet"
