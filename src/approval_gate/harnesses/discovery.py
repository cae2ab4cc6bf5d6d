"""Finds the transcripts of past sessions, across all harnesses."""

from __future__ import annotations

import glob
import os

from approval_gate._util import UserError
from approval_gate.harnesses import DEFAULT_HARNESS_NAME, HARNESS_NAMES, get_harness
from approval_gate.harnesses.history import Transcript
from approval_gate.harnesses.records import is_database_path, read_header
from approval_gate.harnesses.transcript_files import list_jsonl_files


def find_transcripts(root: str, path: str | None = None) -> list[Transcript]:
    """Return the transcripts in the file or directory `path`, oldest file first.

    If `path` is None, return those of the project `root`.
    """
    transcripts = _list_project_transcripts(root) if path is None else _list_path_transcripts(path)
    unique_transcripts = {
        (transcript.path, transcript.session_id if transcript.is_database else ""): transcript
        for transcript in transcripts
    }
    return sorted(
        unique_transcripts.values(),
        key=lambda transcript: (os.path.getmtime(transcript.path), transcript.path),
    )


def _list_project_transcripts(root: str) -> list[Transcript]:
    return [
        transcript
        for name in HARNESS_NAMES
        for transcript in get_harness(name).history.list_project_transcripts(root)
    ]


def _list_path_transcripts(path: str) -> list[Transcript]:
    if not os.path.exists(path):
        raise UserError(f"there is no transcript or directory at {path}")
    path = os.path.abspath(path)
    file_paths = [path]
    if os.path.isdir(path):
        # Older releases of Gemini CLI write one JSON document for each session.
        pattern = os.path.join(glob.escape(path), "**", "session-*.json")
        documents = [
            other
            for other in glob.glob(pattern, recursive=True)
            if "projectHash" in read_header(other)
        ]
        file_paths = list_jsonl_files(path) + documents
    return [
        transcript for file_path in file_paths for transcript in _list_file_transcripts(file_path)
    ]


def _list_file_transcripts(path: str) -> list[Transcript]:
    first_record = {}
    if not is_database_path(path):
        first_record = read_header(path)
        if not first_record and not path.endswith(".jsonl"):
            raise UserError(f"{path} is not a transcript: it has no line of JSON")
    # The default harness is last, because its files have no header and so it accepts any file.
    for name in sorted(HARNESS_NAMES, key=lambda name: name == DEFAULT_HARNESS_NAME):
        if transcripts := get_harness(name).history.list_file_transcripts(path, first_record):
            return transcripts
    return []
