"""The public interface of a build, read from its plugins, its command and its headers.

Usage: interface.py promises | reference
  promises   a line for each public name, as in promises.txt
  reference  docs/reference.md
"""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gi

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("LDV_BUILD", ROOT / "build"))
LDV = str(BUILD / "tools/ldv")

sys.path.append(str(ROOT / "packaging"))
os.environ |= {"GST_PLUGIN_PATH": str(BUILD / "plugins"),
               "GST_REGISTRY": str(BUILD / "registry.bin")}
gi.require_version("Gst", "1.0")
from command_help import commands  # noqa: E402
from gi.repository import GObject, Gst  # noqa: E402

TYPES = {"gchararray": "text", "gdouble": "number", "gboolean": "boolean", "gint": "integer",
         "guint": "integer", "guint64": "integer", "GstStructure": "counts"}


def elements() -> Iterator[tuple[Any, Any]]:
    Gst.init(None)
    factories = Gst.Registry.get().get_feature_list(Gst.ElementFactory)
    for factory in sorted(factories, key=lambda factory: str(factory.get_name())):
        if factory.get_plugin().get_source() == "gst-ldv":
            yield factory, factory.create()


def pads(factory: Any) -> Iterator[tuple[str, str, list[str]]]:
    for pad in sorted(factory.get_static_pad_templates(), key=lambda pad: str(pad.name_template)):
        types = [part.split(",")[0].strip() for part in pad.get_caps().to_string().split(";")]
        yield pad.name_template, pad.presence.value_nick, list(dict.fromkeys(types))


def properties(element: Any) -> Iterator[tuple[Any, list[str], str]]:
    """Each of its own, with its choices and its default."""
    for spec in element.list_properties():
        if spec.owner_type != element.__gtype__:
            continue
        value = element.get_property(spec.name)
        if spec.value_type.is_a(GObject.TYPE_ENUM):
            yield spec, [choice.value_nick
                         for choice in value.__enum_values__.values()], value.value_nick
        elif value is None or not spec.flags & GObject.ParamFlags.WRITABLE:
            yield spec, [], ""
        else:
            text = str(value).removesuffix(".0") if isinstance(value, float) else str(value)
            yield spec, [], text.lower() if isinstance(value, bool) else text


def signals(element: Any) -> Iterator[str]:
    for name in GObject.signal_list_names(element.__gtype__):
        signal = GObject.signal_query(name, element.__gtype__)
        arguments = ", ".join(kind.name for kind in signal.param_types)
        yield f"{signal.return_type.name} {name} ({arguments})"


def changes_while_playing(spec: Any) -> bool:
    return bool(int(spec.flags) & Gst.PARAM_MUTABLE_PLAYING)


def promises() -> Iterator[str]:
    for factory, element in elements():
        name = factory.get_name()
        yield f"{name} in {factory.get_plugin_name()}"
        yield f"{name} is {element.__gtype__.name}"
        for pad, presence, types in pads(factory):
            yield from (f"{name} pad {pad} {presence} {kind}" for kind in types)
        for spec, choices, default in properties(element):
            yield f"{name} {spec.name} {spec.value_type.name} {default}".strip()
            yield from (f"{name} {spec.name}={choice} {number}"
                        for number, choice in enumerate(choices))
            if changes_while_playing(spec):
                yield f"{name} {spec.name} changes while playing"
            if spec.name == "stats":
                stats = element.get_property("stats")
                yield from (f"{name} counts {stats.nth_field_name(field)}"
                            for field in range(stats.n_fields()))
        yield from (f"{name} signal {signal}" for signal in signals(element))
    for command in commands(LDV):
        yield command.name
        for form, _ in command.arguments:
            words = [*form.split()[0].split(","), *re.findall(r"Env:\w+", form)]
            yield from (f"{command.name} {word}" for word in words)
    for path, body in re.findall(r"^  (/\S*):\n((?:   .*\n|\n)*)",
                                 (ROOT / "docs/openapi.yaml").read_text(), re.MULTILINE):
        yield from (f"route {verb} {path}"
                    for verb in re.findall(r"^    (get|put):", body, re.MULTILINE))
    for header in sorted((ROOT / "include/ldv").iterdir()):
        names = re.findall(r"^(?:#define|struct|class|using|static inline [^(]*\*) (\w+)",
                           header.read_text(), re.MULTILINE)
        yield from (f"header ldv/{header.name} {name}" for name in names)
    for plugin in sorted(BUILD.glob("plugins/*.so")):
        symbols = subprocess.check_output(["nm", "-D", "--defined-only", plugin], text=True)
        yield from (f"symbol {plugin.name} {name}" for name in re.findall(r" T (gst_\w+)", symbols))


def cell(text: str) -> str:
    return re.sub(r"([|*<])", r"\\\1", text)


def reference() -> Iterator[str]:
    yield ("# Reference\n\nEvery element and command, as it describes itself;"
           " `scripts/reference` writes this page."
           " Properties marked ▶ may\nchange while playing. The"
           " [manual](../README.md#manual) says how each behaves.")
    for factory, element in elements():
        yield (f"\n## {factory.get_name()}\n\n{factory.get_metadata('description')}."
               f" Plugin `{factory.get_plugin_name()}`.\n")
        for pad, presence, types in pads(factory):
            when = " on request" if presence == "request" else ""
            yield f"- Pad `{pad}`{when}: " + ", ".join(f"`{kind}`" for kind in types)
        yield from (f"- Signal `{signal}`" for signal in signals(element))
        if list(properties(element)):
            yield "\n| Property | Values | Default | Meaning |\n|---|---|---|---|"
        for spec, choices, default in properties(element):
            values = ", ".join(f"`{choice}`" for choice in choices) or TYPES[spec.value_type.name]
            yield (f"| `{spec.name}`{' ▶' if changes_while_playing(spec) else ''} | {values}"
                   f" | {default and f'`{default}`'} | {cell(spec.blurb)} |")
    for command in commands(LDV):
        if command.arguments and command.name != "ldv":
            yield f"\n## {command.name}\n\n{command.purpose}.\n\n| Argument | Meaning |\n|---|---|"
            yield from (f"| `{form}` | {cell(meaning)} |" for form, meaning in command.arguments)


if __name__ == "__main__":
    print("\n".join({"promises": promises, "reference": reference}[sys.argv[1]]()))
