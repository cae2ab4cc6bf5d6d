"""Says which config file set a key, and which entries have no effect."""

from __future__ import annotations

from approval_gate.config import TOTAL_CEILING_KEYS, Config


def find_source_path(config: Config, key: str) -> str:
    """Return the path of the file that set `key`, or "" if it has its default value.

    If both files set `key`, return the project's. Only the user-wide file sets a total ceiling.
    """
    if key in config.explicit_values and key not in TOTAL_CEILING_KEYS:
        return config.path
    user_config = config.user_config
    return user_config.path if user_config and key in user_config.explicit_values else ""


def format_ignored_entries(config: Config) -> str:
    sentences = []
    for file_config in (config, config.user_config):
        if file_config and file_config.unknown_keys:
            from approval_gate.config.validation import format_key_list

            key_list = format_key_list(file_config.unknown_keys)
            sentences.append(f"{file_config.path} has unknown keys, which are ignored: {key_list}.")
    return " ".join(dict.fromkeys(sentences + config.ignored_entries))
