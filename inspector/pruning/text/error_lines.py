"""Finds the lines of an output that tell of an error, by their words and by their shape."""

import re
from collections.abc import Iterable, Iterator

from inspector.pruning.text.checks import may_run_a_check

_LATIN_WORDS = (
    "fehler|fehlgeschlagen|erreur|échec|échoué|errore|erro|fallo|falló|fallito|falha|falhou"
    "|fout|hata|błąd|chyba|lỗi|virhe|hiba|fejl|feil|eroare|kesalahan"
)
# These are looked for within words, since they are inflected or written without spaces.
_OTHER_WORDS = ("错误", "錯誤", "失败", "失敗", "异常", "異常", "エラー", "例外",
                "오류", "에러", "실패", "ошибк", "сбой", "помилк", "σφάλμα",
                "خطأ", "שגיאה", "त्रुटि", "ข้อผิดพลาด")  # fmt: skip
_NAMES_ERROR = re.compile(
    rf"\b(?:error|exception|fail(?:ed|ure)?|fatal|panic|traceback|{_LATIN_WORDS})\b"
    rf"|[a-z]error\b|^e {{2,}}|{'|'.join(_OTHER_WORDS)}"
)
# Any line that the above matches holds one of these, which are far quicker to look for.
_ASCII_HINTS = ("erro", "exception", "fail", "fatal", "panic", "traceback", "e  ", "fehl",
                "erreur", "fall", "falh", "fout", "hata", "chyba", "virhe", "hiba", "fejl",
                "feil", "eroare", "kesalahan")  # fmt: skip
_HINTS = (*_ASCII_HINTS, "éch", "błąd", "lỗi", *_OTHER_WORDS)
# Stricter than the above: it must not match source code that merely handles errors.
_VERDICT = re.compile(
    r"\b(?:ERROR|FAIL(?:ED)?|FATAL)\b"
    r"|(?:\b(?:[Ee]rror|fatal|panic)|[a-z]Error|Exception)(?: \w+)?: "
    r"|\b\d+ (?:failed|errors?)\b"
    rf"|(?i:\b(?:{_LATIN_WORDS})|(?:{'|'.join(_OTHER_WORDS)})\w?)(?: \w{{1,20}})? ?(?:: |\uff1a)"
)
# As in `main.c:3: `, `main.c:3:9: ` and `App.cs(3,9): `.
_PLACE = re.compile(r"\.[A-Za-z]\w{0,7}+(?::\d++(?::\d++)?|\(\d++(?:,\d++)?\))(?:: |\uff1a)")
_PATH = re.compile(r"[ \t]{0,8}+\S++")
_LONGEST_PATH = 300
# Pipes hide exit codes, so these count even in output that is not marked as failed.
FAILED_CHECK = re.compile(
    r"(?:FAILED|FAIL:?|--- FAIL:|panic:)[ \t]+\S|error(?:\[E\d+\]):|\S+ error TS\d+: "
)
_VERDICT_CHARS = 4000


def is_verdict(line: str) -> bool:
    return _VERDICT.search(line) is not None


def lines_naming_errors(text: str) -> Iterator[int]:
    """The positions of the lines that name an error, in order."""
    plain = text.lower()
    hints = _ASCII_HINTS if plain.isascii() else _HINTS
    starts = {plain.rfind("\n", 0, at) + 1 for hint in hints for at in _finds(plain, hint)}
    named = (s for s in sorted(starts) if _NAMES_ERROR.search(plain[s : _line_end(plain, s)]))
    return _positions(plain, named)


def located_lines(text: str) -> Iterator[int]:
    """The positions of the lines that open with a file and a line, as a compiler's do."""
    return _positions(text, _located_starts(text))


def _located_starts(text: str) -> Iterator[int]:
    end = 0
    while place := _PLACE.search(text, end):
        start, end = text.rfind("\n", 0, place.start()) + 1, _line_end(text, place.start())
        if place.start() - start <= _LONGEST_PATH and _PATH.fullmatch(text, start, place.start()):
            yield start


def _positions(text: str, line_starts: Iterable[int]) -> Iterator[int]:
    number = counted_to = 0
    for start in line_starts:
        number, counted_to = number + text.count("\n", counted_to, start), start
        yield number


def _finds(text: str, hint: str) -> Iterator[int]:
    """Where a hint first occurs in each line that has it."""
    at = text.find(hint)
    while at >= 0:
        yield at
        at = text.find(hint, _line_end(text, at))


def _line_end(text: str, position: int) -> int:
    return end if (end := text.find("\n", position)) >= 0 else len(text)


def is_failed_check(command: str, output: str) -> bool:
    """Whether a command ran a check, such as the tests, that its output's end reports as failed."""
    ending = output[-_VERDICT_CHARS:]
    if not may_hold_failed_check(ending):
        return False
    lines = ending.split("\n")
    return any(FAILED_CHECK.match(line.lstrip()) for line in lines) and may_run_a_check(command)


def may_hold_failed_check(text: str) -> bool:
    """Whether `FAILED_CHECK` may match a line of a text, which is far quicker to tell."""
    return "FAIL" in text or "panic:" in text or "error[E" in text or " error TS" in text
