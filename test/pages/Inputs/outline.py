"""Reads a page on standard input and prints what a reader sees, a line for each row or paragraph.

Plots come out in the units of their axes, which are worked out from the ticks. Anything that could
run or fetch is an error.
"""

import re
import sys
from html.parser import HTMLParser

PASSIVE = set(
    "html head meta title style body header footer nav a h1 h2 h3 h4 p pre b i span div dl dt dd "
    "details summary table thead tbody tr th td figure figcaption svg g path rect circle text".split()
)
BREAKS = set("h1 h2 h3 h4 p pre dt summary tr figure footer".split())


def numbers(text):
    return [float(number) for number in re.findall(r"-?[\d.]+", text)]


def scale(ticks):
    (p0, v0), (p1, v1) = ticks[0], ticks[-1]
    return lambda position: v0 + (position - p0) * (v1 - v0) / (p1 - p0)


class Outline(HTMLParser):
    def __init__(self):
        super().__init__()
        self.text, self.tag, self.in_svg = "", "", False

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        assert tag in PASSIVE, tag
        for name, value in attributes.items():
            assert not name.startswith("on") and name != "src", name
            assert name != "href" or value.startswith("#"), value
        self.tag = tag
        if tag == "svg":
            self.in_svg, self.shapes, self.ticks, self.tick = True, [], ([], []), None
        elif self.in_svg:
            self.shape(tag, attributes)
        else:
            self.text += "\n" if tag in BREAKS else " | " if tag in ("td", "th", "dd") else ""
            if tag == "tr" and attributes.get("class"):
                self.text += f"[{attributes['class']}]"

    def shape(self, tag, attributes):
        kind = attributes.get("class", "").split(" ")[0]
        for value in attributes.values():
            assert kind in ("", "axis") or not re.search(r"\b(nan|inf)\b", value), attributes
        if kind == "grid":
            self.tick = 1, numbers(attributes["d"])[1]
        elif kind == "axis":
            self.tick = 0, numbers(attributes["d"])[0]
        elif kind in ("line", "mark"):
            self.shapes.append((kind, numbers(attributes["d"])))
        elif kind == "whisker":
            left, low, _, _, _, high = numbers(attributes["d"])[:6]
            self.shapes.append((kind, [left + 3.5, low, left + 3.5, high]))
        elif tag == "circle":
            centre = [float(attributes["cx"]), float(attributes["cy"])]
            self.shapes.append(("ring" if kind == "ring" else "dot", centre))
        elif tag == "rect" and kind == "solid" and "x" in attributes:
            x, y, width = (float(attributes[name]) for name in ("x", "y", "width"))
            self.shapes.append(("bar", [x + width / 2, y]))
        elif attributes.get("class") in ("dark", "light") and "x" in attributes:
            self.tag = "label"

    def handle_data(self, data):
        if not self.in_svg:
            self.text += data if self.tag != "style" else ""
        elif self.tick and self.tag == "text":
            if re.fullmatch(r"-?[\d.]+", data):
                self.ticks[self.tick[0]].append((self.tick[1], float(data)))
            self.tick = None
        elif self.tag == "label" and data.strip():
            self.text += f"\nlabel {data}"

    def handle_endtag(self, tag):
        self.tag = ""
        if tag != "svg":
            return
        self.in_svg = False
        if min(map(len, self.ticks)) > 1:
            x, y = map(scale, self.ticks)
            for kind, p in self.shapes:
                points = zip(map(x, p[::2]), map(y, p[1::2]))
                self.text += f"\n{kind} " + " ".join(
                    f"({round(a, 1) + 0:g}, {round(b, 1) + 0:g})" for a, b in points
                )


outline = Outline()
outline.feed(sys.stdin.buffer.read().decode("utf-8"))
sys.stdout.buffer.write(re.sub(r"\n\s*\n", "\n", outline.text).encode() + b"\n")
