"""Cutting many edges out of XML at once. Programs write them all alike, but for their values."""

import re

EDGE = re.compile(rb"(?s)<edge\s(?:[^<>]{0,999}/>|.{0,2000}?</edge>)\s*")
_VALUE = r"([ !#-%'-;=-~]*+)"  # ASCII that means itself: no quote, ampersand, < or line end
_PLACES = re.compile(
    rf"""(\s(?:id|source|target|weight|value|label)="|<data key="[^"]*">){_VALUE}(?=["<])"""
)
_MARK = "\ue000"  # for private use


class Stencil:
    """The ASCII text of one edge, with a hole for each of its values.

    Attributes:
        marked: That edge with a mark in each hole. Reading it shows which cell each hole fills.
    """

    def __init__(self, edge: bytes) -> None:
        parts = _PLACES.split(edge.decode("ascii"))
        around = [text + start for text, start in zip(parts[::3], [*parts[1::3], ""], strict=True)]
        self._pattern = re.compile(_VALUE.join(map(re.escape, around)))
        self._holes = {f"{_MARK}{hole}": hole for hole in range(1, len(around))}
        self._fixed = sum(map(len, around))
        self.marked = "".join(map(str.__add__, around, [*self._holes, ""]))

    def cut(self, text: bytes, cells: dict[str, str]) -> tuple[dict[str, list[str]], int]:
        """The columns of the edges that start ``text`` and fit, and how many bytes they take.

        ``cells`` are those that were read from :attr:`marked`.
        """
        fixed = [*cells, *(cell for cell in cells.values() if cell not in self._holes)]
        if _MARK in "".join(fixed):
            return {}, 0
        parts, step = self._pattern.split(text.decode("latin-1")), len(self._holes) + 1
        count = next(at for at, gap in enumerate([*parts[:-1:step], "end"]) if gap)
        del parts[count * step :]
        columns = {
            name: parts[self._holes[cell] :: step] if cell in self._holes else [cell] * count
            for name, cell in cells.items()
        }
        return columns, count * self._fixed + len("".join(parts))
