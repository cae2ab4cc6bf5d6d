"""The syntax of model ids: provider prefixes, Bedrock regions, and release suffixes."""

from __future__ import annotations

from approval_gate._util.text import get_text_before

_BEDROCK_VENDORS = (
    "ai21 amazon anthropic cohere deepseek google meta minimax mistral moonshot moonshotai nvidia"
    " openai qwen writer xai zai"
).split()
_REGION_FACTORS = {"us-gov": 1.2, "global": 1.0}
_DEFAULT_REGION_FACTOR = 1.1
# These models have the same price in every Bedrock region.
_UNIFORM_PRICE_PREFIXES = ("claude-3", "claude-opus-4-1", "claude-opus-4-2", "claude-sonnet-4-2")
_ROUTING_SUFFIXES = (":nitro", ":floor", ":online", ":exacto")  # OpenRouter's.
OLLAMA_CLOUD_SUFFIXES = (":cloud", "-cloud")
# These name a release channel, a tuning, an input type or a reasoning effort of the same model.
_RELEASE_WORDS = (
    "beta chat customtools default exp experimental high instruct it latest low maas medium preview"
    " thinking vision"
).split()


def split_provider_prefix(name: str) -> tuple[str, str]:
    """Split `provider/model` or `provider:model`. The model is empty if there is no prefix."""
    prefix = get_text_before(name, "/:")
    return prefix, name[len(prefix) + 1 :]


def parse_bedrock_id(name: str) -> tuple[str, float] | None:
    """For `[region.]vendor.model-v1:0`, return the model and the region's price factor."""
    segments = name.rpartition("/")[2].removeprefix("bedrock:").split(".")
    for index, segment in enumerate(segments[:-1][:2]):
        if segment in _BEDROCK_VENDORS:
            model = ".".join(segments[index + 1 :]).partition(":")[0]
            stem, _, version = model.rpartition("-v")
            factor = _REGION_FACTORS.get(segments[0], _DEFAULT_REGION_FACTOR)
            return (
                stem if stem and version.isdigit() else model,
                1.0 if model.startswith(_UNIFORM_PRICE_PREFIXES) else factor,
            )
    return None


def list_spellings(name: str) -> list[str]:
    """Return `name`, then its spellings with fewer of the suffixes that do not change a price."""
    stem = name[:1] + get_text_before(name[1:], "[@")  # Cloudflare's ids start with "@".
    for suffix in _ROUTING_SUFFIXES:
        stem = stem.removesuffix(suffix)
    if stem.endswith(OLLAMA_CLOUD_SUFFIXES):
        stem = stem[: -len("-cloud")].replace(":", "-")
    spellings = [name, stem]
    undated_stem, _, date = stem.rpartition("-")
    if len(date) == len("YYYYMMDD") and date.isdigit():
        spellings.append(f"{undated_stem}-{date[:4]}-{date[4:6]}-{date[6:]}")
    return list(dict.fromkeys([*spellings, _strip_version_suffix(stem)]))


def _strip_version_suffix(name: str) -> str:
    """Return `name` without a release date or channel."""
    name = name.removesuffix("-latest").removesuffix("-customtools").removesuffix("-maas")
    for length in (len("YYYYMMDD"), len("YYYY-MM-DD")):
        stem, date = name[:-length], name[-length:]
        if stem.endswith("-") and date.startswith("20") and date.replace("-", "").isdigit():
            return stem[:-1]
    stem, _, date = name.partition("-preview-")
    return stem if date.replace("-", "").isdigit() else name


def list_unqualified_names(name: str) -> list[str]:
    """Return `name`, then what remains after removing each provider prefix in turn."""
    names = [name]
    while remainder := split_provider_prefix(names[-1])[1]:
        names.append(remainder)
    return names


def is_same_model(name: str, end: int) -> bool:
    """Whether `name` is a release of the model `name[:end]`, and not a newer or larger model."""
    stem, suffix = name[:end], name[end:]
    if not suffix or stem.endswith((".", ":", "@", ".ft-")) or stem.startswith("ft:"):
        return True
    if suffix[0].isalnum():  # `end` is inside a word, such as a date.
        suffix = stem.rpartition("-")[2] + suffix
    words = [word for word in get_text_before(suffix, ":@[").split("-") if word]
    has_date = sum(word.isdigit() and len(word) > 1 for word in words) > 1
    return all(_is_release_word(word, has_date) for word in words)


def _is_release_word(word: str, has_date: bool) -> bool:
    if word.isdigit():  # A shorter number is a model version.
        return len(word) >= (2 if has_date else 3)
    return word in _RELEASE_WORDS or word in ("v1", "v2") or word.startswith("v0.")
