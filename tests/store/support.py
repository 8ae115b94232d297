"""A session file's saved choices, for tests that set or check them directly."""

from inspector.engine.opened_file import open_file
from inspector.jsonfile.document import ReadOptions
from inspector.store.identity import identity_of
from inspector.store.saved_choices import SavedChoices
from inspector.tokens.weights import estimate


def store_of(path, conversation=0):
    opened = open_file(path, ReadOptions(conversation=conversation), weigh=estimate)
    return SavedChoices(identity_of(opened.weights.session, path, conversation))


def choices_path(path):
    return store_of(path).path


def saved_choices(path, conversation=0):
    return store_of(path, conversation).load()


def save_choices(path, choices, conversation=0):
    store_of(path, conversation).change(lambda _: choices)
