import os
from contextvars import copy_context
from pathlib import Path

import pytest

from rpca_map_cleaner.formats.quiet import OWNS_STDERR, codecs_silenced


@pytest.mark.parametrize(("is_owner", "printed"), [(True, "after"), (False, "during after")])
def test_only_the_owner_of_stderr_silences_it_and_only_for_the_block(capfd, is_owner, printed):
    def read():
        OWNS_STDERR.set(is_owner)
        with codecs_silenced():
            os.write(2, b"during ")
        os.write(2, b"after")

    open_files = len(list(Path("/dev/fd").iterdir()))
    copy_context().run(read)
    assert capfd.readouterr().err == printed
    assert len(list(Path("/dev/fd").iterdir())) == open_files  # a video does this for each frame
