"""What looks like a secret in a log, and what only looks like one.

Every pattern starts at a word's edge or has bounded repeats, so that its time is linear in the text.
"""

import ipaddress
import re
from collections.abc import Callable
from itertools import pairwise
from typing import Literal, NamedTuple

Kind = Literal["serial", "email", "ip", "token", "user", "package"]


class Rule(NamedTuple):
    kind: Kind
    pattern: re.Pattern[str]
    """Its group `secret` is what gets masked."""
    confirm: Callable[[re.Match[str]], bool] = lambda _: True


_VERSION_WORD = (
    r"version|\bver\b|\bv\b|driver|compiler|build|sdk|runtime|release|firmware|kernel|mesa|nvidia|adreno|"
    r"mali|powervr|opengl|opencl|vulkan|qnn|qairt|snpe|hexagon|neuron|tflite|litert|tensorflow|\blib\w+"
)
_NETWORK_WORD = (
    r"(?<![a-z])(?:ip|ipv4|to|from|at|via|dns|peer|src|dst|url|tcp|udp)(?![a-z])|addr|host|server|client|"
    r"connect|gateway|proxy|remote|socket|endpoint|inet|//|@"
)
_CUE = re.compile(rf"(?P<version>{_VERSION_WORD})|{_NETWORK_WORD}", re.IGNORECASE)
_PORT = re.compile(r":\d{2,5}\b|/\d\d?\b")
_QUANTITY = re.compile(r"[\d.,]{1,10}(?:[nuµm]?s)?|true|false|null|none", re.IGNORECASE)
_FILE_ENDINGS = {"so", "apk", "jar", "oat", "dex", "odex", "vdex", "art", "tflite", "png", "jpg", "cc", "kt"}


def _address(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(text)
    except ValueError:
        return None


def _is_ipv4(found: re.Match[str]) -> bool:
    """A driver's version can be a valid address. The nearest telling word before it decides."""
    address = _address(found["secret"])
    if address is None:
        return False
    before = found.string[max(0, found.start() - 40) : found.start()]
    cues = list(_CUE.finditer(before))
    if not cues or not cues[-1]["version"] or _PORT.match(found.string, found.end()):
        return True
    between = re.findall(r"\w+", before[cues[-1].end() :])
    return len(between) > (0 if address.is_private else 2)


def _is_ipv6(found: re.Match[str]) -> bool:
    """`Add::Face` is valid too, and is C++."""
    return bool(re.search(r"\d", found["secret"]) and _address(found["secret"]))


def _is_email(found: re.Match[str]) -> bool:
    """Android names services `neuralnetworks@1.3-service.qti`, and files `system@framework@boot.oat`."""
    domain = found["domain"]
    return (
        not re.match(r"\d\.\d|\d[\da-f]{6}\.", domain)
        and domain.rpartition(".")[2].lower() not in _FILE_ENDINGS
    )


def _is_not_quantity(found: re.Match[str]) -> bool:
    """Language models log `time per token: 12 ms`."""
    return not _QUANTITY.fullmatch(found["secret"])


def _has_digit(found: re.Match[str]) -> bool:
    return any(map(str.isdigit, found["secret"]))


def _is_random(found: re.Match[str]) -> bool:
    """Random text keeps changing between digits, capitals and small letters. Names, even mangled, do not."""
    text = found["secret"]
    classes = [(c.isdigit(), c.isupper()) for c in text if c.isalnum()]
    changes = sum(a != b for a, b in pairwise(classes))
    word = max(map(len, re.findall("[a-z]+|[A-Z]+", text)), default=0)
    mixed = len(set(classes)) == 3 and changes > 0.42 * len(text)
    return mixed and word < 9 and not text.startswith("_Z")


def _rule(kind: Kind, pattern: str, *confirm: Callable[[re.Match[str]], bool]) -> Rule:
    return Rule(kind, re.compile(pattern), *confirm)


_IS = r"""\\?["'\]]?(?:\s{0,3}(?:[:=]|=>)\s{0,3}|\ is\ )(?:\\?["'\[])?"""
_VALUE = r"""(?P<secret>[^\s"'\\,;&()<>\[\]{}]+)"""
_BASE64 = r"[A-Za-z0-9+/]"

# In order: a rule sees the text as those above it have left it.
RULES = (
    _rule("token", rf"PRIVATE KEY-----(?:\\n|\s)*(?P<secret>{_BASE64}(?:[\w+/=\s]|\\n)+)"),
    _rule("token", r"://(?P<secret>[^\s/@:]{0,200}:[^\s/@]{1,500})@"),
    _rule("token", r"(?i:\bauthorization)" + _IS + r"(?:[A-Za-z]{3,12}\ )?" + _VALUE, _is_not_quantity),
    _rule("token", r"(?i:\bbearer)\ (?P<secret>[\w.~+/=-]{6,})"),
    _rule(
        "token", r"(?i:\bcookie)" + _IS + r"(?P<secret>[^\s=]{1,100}=[^\s;]*(?:;\ ?[^\s=;]{1,100}=[^\s;]*)*)"
    ),
    _rule(
        "token",
        r"(?<![\w-])(?P<secret>eyJ[\w-]{5,}\.[\w-]{5,}\.[\w-]*|(?:AKIA|ASIA)[A-Z0-9]{16}|"
        r"(?:AIza|gh[pousr]_|github_pat_|glpat-|hf_|sk-|[srp]k_(?:live|test)_|xox[a-z]-|ya29\.)[\w.-]{12,})",
    ),
    _rule(
        "token", r"""(?i:passw(?:or)?d|passphrase|secret)\\?["']?\ ?[:=]\ ?["'](?P<secret>[^"']{1,200})["']"""
    ),
    _rule("token", r"(?i:passw(?:or)?d|passphrase|\bpwd|secret)" + _IS + _VALUE),
    _rule(
        "token",
        r"(?i:token|credentials?|\bauth|session[_-]?id|"
        r"(?:api|access|secret|private|license|auth|client|app|encryption)[\ _-]?key)" + _IS + _VALUE,
        _is_not_quantity,
    ),
    _rule("token", r"--[\w-]{0,30}(?i:token|key|secret|password)\ " + _VALUE),
    _rule(
        "token",
        r"(?i:key|token|\bsig|signature)(?:" + _IS + r"|\ )(?P<secret>[A-Za-z0-9+%=-]{16,})",
        _has_digit,
    ),
    _rule(
        "email",
        r"(?<![\w.+@-])(?!MASKED_)(?P<secret>[\w.+-]{1,64}(?:@|%40)"
        r"(?P<domain>(?:[\w-]{1,63}\.){1,8}[A-Za-z]{2,24}))(?![\w@])",
        _is_email,
    ),
    _rule(
        "serial",
        r"(?i:serial(?:[\ _-]?(?:no|num|number))?|\bimei|android[_\ ]?id|device[_\ ]?id)(?:" + _IS + r"|\ )"
        r"(?P<secret>[A-Za-z0-9][\w-]{5,})",
        _has_digit,
    ),
    _rule("serial", r"\b(?:adb|litetop)\b.{0,200}?\ (?:-s\ ?|--serial[\ =])(?P<secret>[\w.:-]{4,})"),
    _rule("serial", r"(?<![\w:])(?P<secret>[0-9A-Fa-f]{2}(?::[0-9A-Fa-f]{2}){5})(?![\w:])"),
    _rule("ip", r"(?<![\w.])(?<!V@)(?P<secret>\d{1,3}(?:\.\d{1,3}){3})(?!\w|\.\w)", _is_ipv4),
    _rule(
        "ip",
        r"(?<![\w.])(?<!::)(?P<secret>[0-9A-Fa-f]{0,4}(?::[0-9A-Fa-f]{0,4}){1,6}:[0-9A-Fa-f]{1,4})(?!\w)",
        _is_ipv6,
    ),
    _rule(
        "user", r"(?i:(?:\b[a-z]:|/mnt/[a-z])[\\/]{1,2}Users)[\\/]{1,2}(?P<secret>[^\\/:\"<>|]{1,40})[\\/]"
    ),
    _rule("user", r"(?:(?<!/data)/home/|[\\/]Users[\\/]{1,2})(?P<secret>[\w.@$-]+)"),
    # An app's install folder, which ends in `==/`, is random and no secret.
    _rule("token", r"(?<![\w-])(?P<secret>[A-Za-z0-9_-]{24,}+)(?!==/)", _is_random),
    _rule("token", rf"(?<!{_BASE64})(?P<secret>{_BASE64}{{40,}}=*)", _is_random),
)

# Where a log names its app, although nothing told litetop the package.
PACKAGE_MENTION = re.compile(
    r"(?:/data/(?:app/(?:~~[\w=-]{1,40}/)?|data/|user(?:_de)?/\d+/)|"
    r"/Android/data/|\bProcess:\ |>>>\ |Cmdline:\ )"
    r"([A-Za-z]\w*(?:\.\w+)+)"
)
