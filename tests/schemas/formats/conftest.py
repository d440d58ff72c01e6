import pytest


@pytest.fixture
def write_file(tmp_path):
    """Write text or bytes under `tmp_path`, and return the path."""

    def write_file(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write_file


@pytest.fixture
def read_marked():
    """Read a corpus as (markup, intent) pairs, with the given fields of `ReadOptions`."""
    from augnlu.schemas.formats import read_corpus
    from augnlu.schemas.formats.markup import to_markup
    from augnlu.schemas.read_options import ReadOptions, use_read_options

    def read_marked(path, **options):
        with use_read_options(ReadOptions(**options)):
            return [(to_markup(example), example.intent) for example in read_corpus(path).rows]

    return read_marked
