"""The widgets' JavaScript, as far as it can be checked without a browser or Node."""

import importlib
import pkgutil
import re
from typing import is_typeddict

import pytest

from backprop_lab import ui
from backprop_lab.ui.shared.web_widget import (
    EXPORT,
    IMPORT,
    WEB_FILES,
    code_of,
    modules_of,
    web_file,
)
from backprop_lab.ui.shell import workbench
from backprop_lab.ui.teach import worksheet_widget

FILES = sorted(name for name in WEB_FILES if name.endswith(".js"))
WIDGETS = [name for name in FILES if "\nexport default " in web_file(name)]


@pytest.mark.parametrize("name", WIDGETS)
def test_every_import_and_export_is_of_a_form_that_can_be_joined(name):
    *body, last = code_of(name.removesuffix(".js")).splitlines()
    assert not [line for line in body if re.match(r"(import|export)\b", line)]
    assert last.startswith("export default ")
    for module in modules_of(name):
        for names, source in IMPORT.findall(web_file(module)):
            assert set(re.findall(r"\w+", names)) <= set(EXPORT.findall(web_file(source)))


def test_every_module_is_used_and_no_widget_is_sent_another():
    assert {module for name in WIDGETS for module in modules_of(name)} == set(FILES)
    for name in WIDGETS:
        assert set(modules_of(name)) & set(WIDGETS) == {name}


def test_the_page_asks_only_for_commands_that_exist():
    code = "".join(map(web_file, FILES))
    asked = set(re.findall(r'\.ask\w*\(\s*"(\w+)"', code))
    others = (
        workbench.FRAME_COMMANDS | worksheet_widget.COMMANDS | worksheet_widget.PRACTICE_COMMANDS
    )
    assert asked - set(workbench.COMMANDS) == set(others)


def typed_dicts():
    modules = []
    for found in pkgutil.walk_packages(ui.__path__, f"{ui.__name__}."):
        modules.append(importlib.import_module(found.name))
    values = [value for module in modules for value in vars(module).values()]
    return {value.__name__: value for value in values if is_typeddict(value)}


def test_a_type_named_after_one_of_pythons_has_only_its_fields():
    in_python, compared = typed_dicts(), set()
    code = "".join(map(web_file, FILES))
    for name, body in re.findall(r"@typedef \{object\} (\w+)(.*?)\*/", code, re.DOTALL):
        if name in in_python:
            fields = set(re.findall(r"@property \{.*\} \[?(\w+)", body))
            assert fields <= set(in_python[name].__annotations__), name
            compared.add(name)
    assert {"MatrixState", "StripState", "Copy", "TablePreview"} <= compared
