import os

import pytest

NO_SANDBOX = "No usable sandbox! If you want to live dangerously, you can try using --no-sandbox."


@pytest.mark.skipif(os.name == "nt", reason="the stand-in is a shell script")
@pytest.mark.parametrize(("said", "hint"), [(NO_SANDBOX, "user namespaces"), ("Oops", "by hand")])
def test_a_browser_that_does_not_start_says_why(web, start, tmp_path, said, hint):
    web.route("site.test/", "<p>Hello")
    (browser := tmp_path / "chromium").write_text(f"#!/bin/sh\necho '{said}' >&2\nexit 1\n")
    browser.chmod(0o755)
    reply = start(ADVENT_BROWSER=str(browser)).get_page("site.test", render="always")
    assert reply["code"] == "unsupported" and hint in reply["hint"]
