"""Which parts of an address are tokens."""

import pytest

from advent_spiders.environment.tokens import has_token, mask_tokens

RANDOM = "Zq81xKp04LmnB7tYc3Vw9Rs2"
JWT = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjMifQ.c2lnbmF0dXJl"


@pytest.mark.parametrize(
    "rest",
    [
        "?X-Goog-Signature={}&X-Goog-Expires=9",
        "?sv=2024&sig={}",
        "?a=1&amp;api_key={}",
        "?key={}",
        "?rlkey={}&dl=0",
        "?code={}&state=x",
        "?user%5Breset_password_token%5D={}",
        "?user[token]={}",
        "#/reset?token={}",
        "#id_token={}&expires_in=9",
        ";jsessionid={}",
        "?PHPSESSID={}",
        "?next=%2Fa%3Ftoken%3D{}",
        "?next=/a?token={}",
        "?preview_token={}",
        "?nextcloud_token={}",
        "?page_access_token={}",
    ],
)
def test_a_token_is_found_and_masked(rest):
    url = "https://example.org/a" + rest
    assert has_token(url.format(RANDOM))
    assert mask_tokens(f"See <{url.format(RANDOM)}>.") == f"See <{url.format('***')}>."


def test_signed_claims_count_wherever_they_stand():
    assert mask_tokens(f"https://example.org/in/{JWT}/x") == "https://example.org/in/***/x"


@pytest.mark.parametrize(
    "url",
    [
        f"https://example.org/?pageToken={RANDOM}",
        f"https://example.org/?next_page_token={RANDOM}&continuation-token={RANDOM}",
        f"https://example.org/?nextToken={RANDOM}&resumptionToken={RANDOM}&cursor={RANDOM}",
        "https://example.org/?key=title&sort_key=date&token=ETH&code=DE&sign=leo",
        "https://example.org/?q=access_token&topic=secret#token",
        "https://example.org/api.html#secrets.token_hex",
        "https://example.org/?has_signature=true&show_password=0&access_token=",
        "https://example.org/commit/3f9a1c07b2de3f9a1c07b2de3f9a1c07b2de3f9a",
        f"https://mp.weixin.qq.com/s?src=11&timestamp=1&signature={RANDOM}",
        f"https://weixin.sogou.com/link?url=abc&token={RANDOM}",
    ],
)
def test_an_ordinary_address_has_none(url):
    assert not has_token(url) and mask_tokens(url) == url
