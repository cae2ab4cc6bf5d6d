"""Finds a model's entry in the price snapshot, by provider, by endpoint, or by its id alone."""

from __future__ import annotations

from approval_gate.config import model_ids
from approval_gate.config.match_rules import is_match

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from approval_gate._util import JsonObject

# The snapshot's files that are not providers, and its entries that are not models. Model names
# are in lower case.
METADATA_FILE, INDEX_FILE = "_metadata", "_index"
PROVIDERS_ENTRY, HIGHEST_PRICE_ENTRY, RULES_ENTRY = "PROVIDERS", "HIGHEST", "RULES"
# The leading words of the harnesses' and frameworks' provider ids that the snapshot's rules miss.
_PROVIDER_ALIASES = {
    "bigmodel": "zhipuai",
    "codestral": "mistral",
    "github": "github-copilot",
    "grok": "x-ai",
    "kimi": "moonshotai",
    "togetherai": "together",
    "z-ai": "zai",
    "zhipu": "zhipuai",
}
# The clients of these providers also call other providers' compatible APIs.
_PROTOCOL_PROVIDERS = ("anthropic", "openai")


class Listing:
    """A model's entry in the snapshot.

    periods: Rate tables by start date and then by pricing mode.
    factor: Multiplies the token rates, for a Bedrock region that the snapshot lacks.
    is_resold: Whether the entry is a fallback provider's, whose pricing modes do not apply.
    """

    __slots__ = ("factor", "is_resold", "periods", "provider")

    def __init__(self, provider: str, periods: JsonObject, is_resold: bool = False) -> None:
        self.provider = provider
        self.periods = periods
        self.is_resold = is_resold
        self.factor = 1.0


class PriceLookup:
    def __init__(self, find_entry: Callable[[str, str], JsonObject | None]) -> None:
        self._find_entry = find_entry
        self._providers: JsonObject = find_entry(METADATA_FILE, PROVIDERS_ENTRY) or {}
        self._rules: dict[str, JsonObject] = {}
        self._listings: dict[tuple[str, str, str], Listing | None] = {}

    def read_highest_listing(self) -> Listing:
        return Listing("", self._find_entry(METADATA_FILE, HIGHEST_PRICE_ENTRY) or {})

    def find_listing(self, name: str, provider: str = "", endpoint: str = "") -> Listing | None:
        """All arguments are in lower case. `provider` is a harness's or a framework's id."""
        key = name, provider, endpoint
        if key not in self._listings:
            self._listings[key] = next(filter(None, self._iterate_candidates(*key)), None)
        return self._listings[key]

    def _iterate_candidates(
        self, name: str, provider: str, endpoint: str
    ) -> Iterator[Listing | None]:
        """Yield the result of each lookup, the most specific first."""
        sellers = [self._find_provider(provider), self.find_endpoint_provider(endpoint)]
        if sellers[0] in _PROTOCOL_PROVIDERS:
            sellers.reverse()
        names = model_ids.list_unqualified_names(name)
        for index, candidate in enumerate(names):
            for seller in filter(None, sellers):
                yield self._find_sold_model(seller, candidate)
            prefix = model_ids.split_provider_prefix(candidate)[0]
            is_last = index == len(names) - 1
            if prefix in self._providers and not is_last:
                yield self._find_sold_model(prefix, names[index + 1])
            # A known seller may list the model without its prefix.
            if not any(sellers):
                yield from self._iterate_id_candidates(candidate)
            if not is_last:
                is_protocol = sellers[-1] in _PROTOCOL_PROVIDERS and not any(sellers[:-1])
                sellers.insert(0 if is_protocol else len(sellers), self._find_provider(prefix))
        for candidate in names:
            yield from self._iterate_id_candidates(candidate)

    def _iterate_id_candidates(self, name: str) -> Iterator[Listing | None]:
        if bedrock_id := model_ids.parse_bedrock_id(name):
            yield self._find_sold_model("aws", name)
            for listing in filter(None, self._iterate_id_candidates(bedrock_id[0])):
                listing.provider, listing.factor = "aws", bedrock_id[1]
                yield listing
        if name.startswith("ft:"):  # The id of a fine-tuned model ends with its owner's suffix.
            yield self._find_sold_model("openai", name)
        if "/" in name:
            stem, _, route = name.rpartition(":")
            if f"huggingface_{route}" in self._providers:
                yield self._find_sold_model(f"huggingface_{route}", stem)
            yield self._find_sold_model("openrouter", name)
        for spelling in model_ids.list_spellings(name):
            if entry := self._find_entry(INDEX_FILE, spelling):
                yield self._find_sold_model(entry["provider"], entry["name"])
            if maker := self._find_matching_provider("model_match", spelling):
                yield self._find_sold_model(maker, spelling)

    def _find_sold_model(self, provider: str, name: str) -> Listing | None:
        for spelling in model_ids.list_spellings(name):
            for seller in (provider, *self._providers[provider].get("fallbacks", ())):
                if periods := self._find_periods(seller, spelling):
                    return Listing(provider, periods, is_resold=seller != provider)
        if provider == "openrouter" and name.endswith(":free"):
            return Listing(provider, {"": {"standard": {"rates": [0.0] * 5}}})
        return None

    def _find_periods(self, provider: str, name: str) -> JsonObject | None:
        if periods := self._find_entry(provider, name):
            return periods
        if provider not in self._rules:
            self._rules[provider] = self._find_entry(provider, RULES_ENTRY) or {}
        for listed_name, rule in self._rules[provider].items():
            if is_match(rule, name, is_exact_model=True):
                return self._find_entry(provider, listed_name)
        return None

    def _find_provider(self, provider: str) -> str:
        """Return the snapshot's id for a name such as "azure_openai" or "zai-coding-plan"."""
        if not provider or provider in self._providers:
            return provider
        words = provider.replace("_", "-").replace(".", "-").replace(" ", "-").split("-")
        for count in (2, 1):
            prefix = "-".join(words[:count])
            if (provider_id := _PROVIDER_ALIASES.get(prefix, prefix)) in self._providers:
                return provider_id
        return self._find_matching_provider("provider_match", provider)

    def _find_matching_provider(self, rule_name: str, text: str) -> str:
        for provider, fields in self._providers.items():
            if rule_name in fields and is_match(fields[rule_name], text):
                return provider
        return ""

    def find_endpoint_provider(self, endpoint: str) -> str:
        """Return the snapshot's id for the provider whose API is at `endpoint`, or ""."""
        # Without TLS it is a proxy, for which the patterns would import `re` to no purpose.
        if not endpoint or endpoint.startswith("http://"):
            return ""
        return self._find_matching_provider("api_match", endpoint)
