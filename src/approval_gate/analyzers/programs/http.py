"""Command-line HTTP clients and browsers."""

from __future__ import annotations

from approval_gate._startup import fastjson
from approval_gate._util.text import get_text_before, parse_word_set
from approval_gate.analyzers.analysis_state import AnalysisState
from approval_gate.analyzers.options import Options, has_help_flag
from approval_gate.model.effects import (
    UNKNOWN_EDIT,
    UNKNOWN_MARKER,
    ExecutionContext,
    FileRead,
    ProcessExecution,
    create_downloaded,
)
from approval_gate.model.external_effects import CREDENTIALS_HEADER, HttpRequest, PageNavigation
from approval_gate.model.unknown_words import TruncatedExpansion

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate.model.effects import Field

_CURL_DATA_OPTIONS = parse_word_set("-d --data --data-raw --data-binary --data-ascii --json")
_CURL_FORM_OPTIONS = parse_word_set("-F --form --form-string")
_CURL_CREDENTIAL_OPTIONS = parse_word_set("-u --user --oauth2-bearer")
_CURL_VALUE_OPTIONS = (
    _CURL_DATA_OPTIONS
    | _CURL_FORM_OPTIONS
    | _CURL_CREDENTIAL_OPTIONS
    | parse_word_set(
        "--data-urlencode -H --header -b --cookie -X --request --url --url-query -T --upload-file"
        " -o --output --output-dir -c --cookie-jar -A --user-agent -e --referer -m --max-time -w"
        " --write-out -x --proxy -K --config -D --dump-header -E --cert --key --cacert -r --range"
        " -C --connect-timeout --retry --retry-delay --retry-max-time --resolve --connect-to"
        " --proto --unix-socket --limit-rate --max-redirs --aws-sigv4 --noproxy --interface"
        " --trace -U -z"
    )
)
_WGET_VALUE_OPTIONS = parse_word_set(
    "--post-data --body-data --post-file --body-file --header --user --password --http-user"
    " --http-password --method -O --output-document -o -P --directory-prefix -U -T -t"
)
_HTTPIE_VALUE_OPTIONS = parse_word_set(
    "-a --auth -A --auth-type -o --output -p --print --session --raw --timeout --verify --bearer"
    " --proxy --pretty -s --style --cert"
)
_GITHUB_FIELD_OPTIONS = parse_word_set("-f -F --field --raw-field")
_GITHUB_VALUE_OPTIONS = _GITHUB_FIELD_OPTIONS | parse_word_set(
    "-X --method -H --header --input -q --jq -t --template --hostname --cache"
)
_HTTP_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")


class _RequestBody:
    """A body that a client joins with `&` from several arguments."""

    def __init__(self) -> None:
        self.parts: list[str] = []
        self._field_indexes: set[int] = set()

    def add_raw_text(self, text: str) -> None:
        self.parts.append(text)

    def add_field(self, text: str) -> None:
        """Add `name=value`, whose value the client encodes, so that an `&` in it is literal."""
        if "=" in text:
            self._field_indexes.add(len(self.parts))
        self.parts.append(text)

    def format_text(self) -> str:
        return "&".join(self.parts)

    def list_fields(self) -> list[Field] | None:
        """Return the fields, or None if the whole body is raw text."""
        if not self._field_indexes:
            return None
        from approval_gate.model.fields import parse_fields, parse_form_field

        fields = []
        for index, text in enumerate(self.parts):
            is_field = index in self._field_indexes and UNKNOWN_EDIT not in text
            fields += [parse_form_field(text)] if is_field else parse_fields(text)
        return fields


def _read_file_argument(path: str, process: ProcessExecution, analysis: AnalysisState) -> str:
    if path in ("-", "/dev/stdin"):
        return process.stdin
    analysis.add_effect(FileRead(path, process.context))
    return analysis.read_input_text(path, process.context)


def _record_download(
    url: str, path: str | None, context: ExecutionContext, analysis: AnalysisState
) -> str:
    """Record that the response is saved as `path`, and return the client's standard output.

    A `path` of `-` is standard output, and None is the file name in `url`.
    """
    if path == "-":
        return create_downloaded(url)
    path = path or get_text_before(url, "?#").rpartition("/")[2]
    analysis.record_write(path, context, create_downloaded(url))
    return ""


def analyze_curl(process: ProcessExecution, analysis: AnalysisState) -> str:
    if has_help_flag(process.args):
        return ""
    groups: list[list[str]] = [[]]
    for arg in process.args:
        if arg in ("--next", "-:"):
            groups.append([])
        else:
            groups[-1].append(arg)
    return "".join(_analyze_curl_transfer(args, process, analysis) for args in groups)


def _analyze_curl_transfer(
    args: list[str], process: ProcessExecution, analysis: AnalysisState
) -> str:
    options = Options(args, _CURL_VALUE_OPTIONS)
    for path in options.get_values("-K", "--config"):
        options.parsed_options += _parse_curl_config(_read_file_argument(path, process, analysis))
    body = _build_curl_body(options, process, analysis)
    upload_paths = options.get_values("-T", "--upload-file")
    uploads = [_read_file_argument(path, process, analysis) for path in upload_paths]
    query = [
        _resolve_curl_field(value, process, analysis) for value in options.get_values("--url-query")
    ]
    if options.has_option("-G", "--get"):
        query, body = query + body.parts, _RequestBody()
    for upload in uploads:
        body.add_raw_text(upload)
    method = _get_curl_method(options, has_body=bool(body.parts))
    headers = _list_headers(
        options, options.get_value(*_CURL_CREDENTIAL_OPTIONS), process, analysis
    )
    text, fields = body.format_text(), body.list_fields()
    urls = options.operands + options.get_values("--url")
    for url in () if options.has_option("--unix-socket") else urls:
        full_url = url + ("&" if "?" in url else "?") + "&".join(query) if query else url
        request = HttpRequest(method, full_url, text, headers, process.context, fields)
        is_url_glob = (
            isinstance(url, TruncatedExpansion) or "{" in url or "-" in url.partition("[")[2]
        )
        request.is_repeated = is_url_glob or options.has_option("--retry")
        analysis.add_effect(request)
    return _record_curl_downloads(urls, options, process.context, analysis)


def _record_curl_downloads(
    urls: list[str], options: Options, context: ExecutionContext, analysis: AnalysisState
) -> str:
    """Pair each URL with the output option at the same position. The rest go to standard output."""
    paths = [
        None if name in ("-O", "--remote-name") else value or "-"
        for name, value in options.parsed_options
        if name in ("-o", "--output", "-O", "--remote-name")
    ]
    paths += [None if options.has_option("--remote-name-all") else "-"] * len(urls)
    context = context.change_directory(options.get_value("--output-dir"))
    return "".join(
        _record_download(url, path, context, analysis)
        for url, path in zip(urls, paths, strict=False)
    )


def _build_curl_body(
    options: Options, process: ProcessExecution, analysis: AnalysisState
) -> _RequestBody:
    body = _RequestBody()
    for name, value in options.parsed_options:
        if name == "--data-urlencode":
            body.add_field(_resolve_curl_field(value, process, analysis))
        elif name in _CURL_DATA_OPTIONS:
            is_file = value.startswith("@") and name != "--data-raw"
            body.add_raw_text(
                _read_file_argument(value[1:], process, analysis) if is_file else value
            )
        elif name in _CURL_FORM_OPTIONS:
            field_name, _, content = value.partition("=")
            if content.startswith(("@", "<")):
                path = content[1:].partition(";")[0]
                value = f"{field_name}={_read_file_argument(path, process, analysis)}"
            body.add_field(value)
    return body


def _get_curl_method(options: Options, has_body: bool) -> str:
    if method := options.get_value("-X", "--request"):
        return method
    if options.has_option("-I", "--head"):
        return "HEAD"
    if options.has_option("-T", "--upload-file"):
        return "PUT"
    return "POST" if has_body else "GET"


def _list_headers(
    options: Options, credentials: str | None, process: ProcessExecution, analysis: AnalysisState
) -> list[Field]:
    headers = [] if credentials is None else [(CREDENTIALS_HEADER, credentials)]
    headers += [("Cookie", value) for value in options.get_values("-b", "--cookie")]
    for value in options.get_values("-H", "--header"):
        text = _read_file_argument(value[1:], process, analysis) if value.startswith("@") else value
        headers += map(_split_header, text.splitlines())
    return headers


def _split_header(line: str) -> Field:
    name, _, value = line.partition(":")
    return name.strip(), value.strip()


def _resolve_curl_field(value: str, process: ProcessExecution, analysis: AnalysisState) -> str:
    """Return `value`, with the file in `name@file` or `@file` replaced by its content."""
    name, separator, path = value.partition("@")
    if not separator or "=" in name:
        return value
    text = _read_file_argument(path, process, analysis).strip()
    return f"{name}={text}" if name else text


def _parse_curl_config(text: str) -> list[tuple[str, str]]:
    parsed_options = []
    for line in map(str.strip, text.splitlines()):
        name = get_text_before(line, " \t=:")
        value = line[len(name) :].lstrip(" \t=:").strip('"').replace('\\"', '"')
        parsed_options.append((name if name.startswith("-") else f"--{name}", value))
    return parsed_options


def analyze_wget(process: ProcessExecution, analysis: AnalysisState) -> str:
    if has_help_flag(process.args):
        return ""
    options, context = Options(process.args, _WGET_VALUE_OPTIONS), process.context
    bodies = options.get_values("--post-data", "--body-data")
    for body_path in options.get_values("--post-file", "--body-file"):
        bodies.append(_read_file_argument(body_path, process, analysis))
    method = options.get_value("--method") or ("POST" if bodies else "GET")
    if options.has_option("--spider"):
        method = "HEAD"
    headers = _list_headers(options, options.get_value("--user", "--http-user"), process, analysis)
    path, output = options.get_value("-O", "--output-document"), ""
    directory = None if path else options.get_value("-P", "--directory-prefix")
    output_context = context.change_directory(directory)
    for url in options.operands:
        request = HttpRequest(method, url, "&".join(bodies), headers, context)
        request.is_repeated = isinstance(url, TruncatedExpansion)
        analysis.add_effect(request)
        output += _record_download(url, path, output_context, analysis)
    return output


def analyze_httpie(process: ProcessExecution, analysis: AnalysisState) -> str:
    from approval_gate.model.fields import flatten_fields

    options, context = Options(process.args, _HTTPIE_VALUE_OPTIONS), process.context
    operands = options.operands
    method = operands.pop(0) if len(operands) > 1 and operands[0].upper() in _HTTP_METHODS else ""
    if not operands or options.has_option("--offline", "--help"):
        return ""
    headers = _list_headers(
        options, options.get_value("-a", "--auth", "--bearer"), process, analysis
    )
    query = []
    members: dict[str, object] = {}
    for item in operands[1:]:
        name = get_text_before(item, ":=@")
        rest = item[len(name) :]
        if rest.startswith("=="):
            query.append(name + rest[1:])
        elif rest.startswith(("=@", ":=@", "@")):
            members[name] = _read_file_argument(rest.partition("@")[2], process, analysis)
        elif rest.startswith(("=", ":=")):
            value = rest.partition("=")[2]
            members[name] = fastjson.parse_leading_object(value) or value
        else:
            headers.append(_split_header(item))
    raw_body = options.get_value("--raw")
    if members and not raw_body:
        body, fields = fastjson.dumps(members), flatten_fields(members)
    else:
        body, fields = raw_body or process.stdin, None
    url = "localhost" + operands[0] if operands[0].startswith(":") else operands[0]
    if query:
        url += "?" + "&".join(query)
    method = method or ("POST" if body else "GET")
    analysis.add_effect(HttpRequest(method, url, body, headers, context, fields))
    return _record_download(url, options.get_value("-o", "--output") or "-", context, analysis)


def analyze_github_api(process: ProcessExecution, analysis: AnalysisState) -> None:
    if process.args[:1] != ["api"] or has_help_flag(process.args):
        return
    options, body = Options(process.args[1:], _GITHUB_VALUE_OPTIONS), _RequestBody()
    for field in options.get_values(*_GITHUB_FIELD_OPTIONS):
        body.add_field(field)
    for input_path in options.get_values("--input"):
        body.add_raw_text(_read_file_argument(input_path, process, analysis))
    method = options.get_value("-X", "--method") or ("POST" if body.parts else "GET")
    for path in options.operands[:1]:
        url = path if "://" in path else f"https://api.github.com/{path.lstrip('/')}"
        text, fields = body.format_text(), body.list_fields()
        analysis.add_effect(HttpRequest(method, url, text, [], process.context, fields))


def analyze_browser(process: ProcessExecution, analysis: AnalysisState) -> None:
    for arg in process.args:
        host, slash, _ = arg.partition("/")
        is_schemeless_url = bool(slash) and "." in host.strip(".")
        if is_schemeless_url or arg.startswith(("http://", "https://", "www.", UNKNOWN_MARKER)):
            analysis.add_effect(PageNavigation(arg, process.context))
