"""Rasa's training data in YAML, and in the Markdown of Rasa 1."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from ..errors import Severity
from ..example import Example
from ..files import read_text
from ..limits import validate_length
from .corpus import Corpus, Location
from .rasa_markup import parse_rasa_markup, to_rasa_markup, to_single_line
from .reading import ReadContext, Rows, quote_value
from .unsupported import create_format_error

HEADING = re.compile(r"\s*#+\s*(intent|synonym|lookup|regex)\s*[:：](.*)", re.IGNORECASE)
_NO_INTENT = "no_intent"  # Rasa requires an intent for every example.
_SECTION_TYPES = ("intent", "synonym", "lookup", "regex")


class _Section(NamedTuple):
    type: str
    name: str
    items: list[tuple[int, str]]  # (line number, text)
    domain: str | None = None


def read_yaml(context: ReadContext) -> Rows:
    from . import yaml_file

    document = yaml_file.read_yaml(context.path)
    if not context.requires_rows and _is_dialogue_data(document):
        context.unsupported_parts.add("Rasa's files without NLU data")
        return iter(())
    if not isinstance(document, dict) or not isinstance(document.get("nlu"), list):
        raise create_format_error("the YAML has no `nlu:` list", context.path, "Pass a schema as --schema. ")
    context.unsupported_parts.update(f"Rasa's {key}" for key in document.keys() - {"version", "nlu"})
    sections = [section for item in document["nlu"] if (section := _parse_yaml_section(item, context))]
    return _read_sections(sections, context)


def _is_dialogue_data(document: Any) -> bool:
    """Whether `document` has stories, rules or responses, and no NLU data."""
    keys = document.keys() if isinstance(document, dict) else set()
    return bool(keys & {"nlu", "stories", "rules", "responses"}) and not document.get("nlu")


def _parse_yaml_section(item: Any, context: ReadContext) -> _Section | None:
    from .yaml_file import get_line_number

    types = [key for key in _SECTION_TYPES if isinstance(item, dict) and isinstance(item.get(key), str)]
    if not types or not isinstance(examples := item.get("examples"), str | list):
        message = "expected `- intent: NAME` (or synonym, lookup, regex) with `examples: |`."
        context.add_diagnostic(Severity.ROW, f"{message} Correct the item.", get_line_number(item))
        return None
    metadata = item.get("metadata") if isinstance(item.get("metadata"), dict) else {}
    domain = metadata.pop("domain") if isinstance(metadata.get("domain"), str) else None
    if metadata:
        context.unsupported_parts.add("Rasa's metadata")
    section = _Section(types[0], item[types[0]].strip(), [], str(domain) if domain else None)
    if isinstance(examples, str):
        lines = enumerate(examples.split("\n"), get_line_number(examples) or 1)
        section.items.extend(_parse_list_items(lines, Severity.ROW, context))
        return section
    for example in examples:
        text = example.get("text") if isinstance(example, dict) else example
        if isinstance(example, dict) and example.get("metadata"):
            context.unsupported_parts.add("Rasa's metadata")
        if isinstance(text, str) and text.strip():
            section.items.append((get_line_number(text) or 1, text.strip()))
        else:
            message = "the example has no text. Write it as `- text: …`."
            context.add_diagnostic(Severity.ROW, message, get_line_number(example))
    return section


def read_markdown(context: ReadContext) -> Rows:
    text = re.sub(r"<!--.*?(-->|\Z)", lambda m: "\n" * m[0].count("\n"), read_text(context.path), flags=re.S)
    sections: list[_Section] = []
    for row, line in enumerate(map(str.strip, text.split("\n")), 1):
        if comment := re.search(r"\s#\s.*", line):
            message = f"{quote_value(comment[0].strip())} is read as a comment, not as text."
            context.add_diagnostic(Severity.WARNING, message, row)
            line = line[: comment.start()]
        if heading := HEADING.fullmatch(line):
            sections.append(_Section(heading[1].lower(), heading[2].strip(), []))
        elif line.startswith("##"):
            message = f"unknown heading {quote_value(line)}. Write it as `## intent:NAME`."
            context.add_diagnostic(Severity.ROW, message, row)
        elif sections and not line.startswith("#"):
            severity = Severity.WARNING if sections[-1].type == "lookup" else Severity.ROW  # May name a file.
            sections[-1].items.extend(_parse_list_items([(row, line)], severity, context))
        elif line.startswith(("- ", "* ", "+ ")):
            message = "the example has no heading. Put `## intent:NAME` above it."
            context.add_diagnostic(Severity.ROW, message, row)
    if not sections and not context.diagnostics:
        raise create_format_error("the Markdown has no `## intent:NAME` heading", context.path)
    return _read_sections(sections, context)


def _parse_list_items(
    lines: Iterable[tuple[int, str]], severity: Severity, context: ReadContext
) -> Iterator[tuple[int, str]]:
    """Yield `lines` without their bullets. A line that has none is reported with `severity`."""
    for row, line in lines:
        line = line.strip()
        if line[:1] not in "-*+#":
            message = f"{quote_value(line)} is not a list item. Put `- ` before it."
            context.add_diagnostic(severity, message, row)
        elif line[1:] and line[0] != "#":
            yield row, line[1:].strip()


def _read_sections(sections: list[_Section], context: ReadContext) -> Rows:
    vocabulary = context.vocabulary
    for section_type, name, items, _ in sections:
        if section_type == "synonym":
            for row, text in items:
                vocabulary.add_synonym(text, name, Location(context.path, row))
        elif section_type == "lookup":
            location = Location(context.path, items[0][0] if items else None)
            vocabulary.add_lookup(name, (text for _, text in items), location)
        elif section_type == "regex":
            context.unsupported_parts.add("Rasa's regular expressions")
    for section_type, name, items, domain in sections:
        intent = None if name in ("", _NO_INTENT) else name
        for row, line in items if section_type == "intent" else ():
            validate_length("line", line, context.path, row)
            example = replace(parse_rasa_markup(line, row, context), domain=domain, intent=intent)
            yield row, vocabulary.assign_canonicals(example)


def get_section_key(example: Example) -> tuple[str, str]:
    return example.intent or _NO_INTENT, example.domain or ""


def write_yaml(corpus: Corpus, path: Path) -> None:
    """Write `corpus` without `yaml.dump`, which drops Rasa's block style at the first special character."""
    vocabulary, lines = corpus.vocabulary, defaultdict(list)
    for example in corpus.rows:
        lines[get_section_key(example)].append(to_rasa_markup(example, vocabulary))
    sections = [("intent", intent, domain, texts) for (intent, domain), texts in lines.items()]
    sections += [("synonym", name, "", texts) for name, texts in vocabulary.group_synonyms().items()]
    sections += [("lookup", name, "", texts) for name, texts in vocabulary.lookups.items()]
    with path.open("w", encoding="utf-8") as file:
        file.write('version: "3.1"\nnlu:\n')
        for section_type, name, domain, texts in sections:
            file.write(f"- {section_type}: {_quote_scalar(name)}\n")
            if domain:
                file.write(f"  metadata:\n    domain: {_quote_scalar(domain)}\n")
            file.write("  examples: |\n")
            file.writelines(f"    - {to_single_line(text)}\n" for text in texts)


def _quote_scalar(text: str) -> str:
    return json.dumps(to_single_line(text), ensure_ascii=False)
