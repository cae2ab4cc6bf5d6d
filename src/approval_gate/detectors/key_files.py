"""Reads of wallet key files and of the gate's own secrets."""

from __future__ import annotations

from approval_gate._startup import os
from approval_gate._util import files
from approval_gate._util.globs import matches_glob
from approval_gate.config import BUDGET_CONFIG_NAME, CONFIG_NAME, user_paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate.detectors import DetectionState
    from approval_gate.model.act import Act
    from approval_gate.model.effects import FileRead

WALLET_FILE_PATTERNS = (
    "*/wallet.dat */default_wallet */solana/id.json */solana/*.json */.ethereum/keystore*"
    " */ethereum/keystore* */keystore/utc--* */utc--2* */.foundry/keystores* *electrum/wallets*"
    " */.bitcoin/wallets* */bitcoin/wallets* */.near-credentials* */sui.keystore */keyring-file*"
    " */.aptos/config.yaml */stellar/identity/* */.lnd/*wallet.db */hsm_secret */monero/wallets/*"
    " *.wallet *.skey *keypair.json */priv_validator_key.json */.brownie/accounts* */.ape/accounts*"
    " */.tezos-client/secret_keys */mnemonic.txt */.mnemonic */seed-phrase.txt */seed_phrase.txt"
    " */seedphrase.txt */recovery-phrase.txt */recovery_phrase.txt */keystore.json *wallet.keys"
    " */.bittensor/wallets/* */exodus.wallet/* */starknet_open_zeppelin_accounts.json"
    " */.sparrow/wallets* */.chia_keys* */.lotus/keystore*"
).split()
# A fast prefilter: every pattern above contains one of these.
_WALLET_PATH_KEYWORDS = (
    "wallet solana key utc-- .near .aptos stellar hsm_ accounts mnemonic phrase"
).split()
_NON_KEY_SUFFIXES = (".md", ".py", ".ts", ".js", ".go", ".rs", ".pub", "pub.txt", ".yml", ".toml")
_SAMPLE_DIRECTORIES = ("/fixtures/", "/testdata/", "/node_modules/")


def detect_file_read_acts(file_read: FileRead, detection: DetectionState) -> list[Act]:
    path = detection.analysis.link_targets.get(file_read.path, file_read.path)
    # Only the last component is resolved, because `realpath` would slow every read.
    if os.path.islink(path):
        path = os.path.realpath(path)
    if _is_wallet_key_path(path.lower().replace("\\", "/")):
        from approval_gate.model.act import Act
        from approval_gate.policy import rules

        description = f"read the wallet key file {path}"
        return [Act(rules.KEY_MATERIAL, description, matched_by="the wallet file patterns")]
    if ".config" in path or "signing" in path:
        return detect_gate_secret_acts(path, is_recursive=file_read.is_recursive)
    return []


def _is_wallet_key_path(normalized_path: str) -> bool:
    return (
        any(keyword in normalized_path for keyword in _WALLET_PATH_KEYWORDS)
        and not normalized_path.endswith(_NON_KEY_SUFFIXES)
        and any(matches_glob(pattern, normalized_path) for pattern in WALLET_FILE_PATTERNS)
        and not any(directory in normalized_path for directory in _SAMPLE_DIRECTORIES)
    )


def detect_gate_secret_acts(path: str, *, is_recursive: bool) -> list[Act]:
    """Detect access to the directory of the gate's secrets, or with `is_recursive` its parent."""
    real_path = os.path.realpath(path)
    secrets_directory = os.path.realpath(user_paths.get_secrets_directory())
    is_parent_access = is_recursive and real_path == os.path.dirname(secrets_directory)
    if not (is_parent_access or files.is_within_directory(real_path, secrets_directory)):
        return []
    directory, name = os.path.split(real_path)
    if directory == secrets_directory and name in (CONFIG_NAME, BUDGET_CONFIG_NAME):
        return []  # The user-wide configs may be read. `protected_files` detects a write.
    from approval_gate.model.act import Act
    from approval_gate.policy import rules

    description = f"reach the gate's signing key and credentials in {secrets_directory}"
    return [Act(rules.SELF_APPROVAL, description, matched_by="the gate's secrets directory")]
