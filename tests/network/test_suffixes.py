"""The public suffix list gives what tldextract, whose copy it is, would."""

from tldextract import TLDExtract

from advent_spiders.urls import ascii_host, has_public_suffix, is_public_suffix, registered_domain


def test_every_rule_holds_as_for_tldextract():
    whole = TLDExtract(cache_dir=None, suffix_list_urls=(), include_psl_private_domains=True)
    rules = [rule.lstrip("!*.") for rule in whole.tlds]
    names = [*rules, *map(ascii_host, rules), "wiki.corp", "com.corp", "10.0.0.1", "za", ""]
    assert len(names) > 10_000
    differing = []
    for host in (each for name in names for each in (name, f"a.{name}", f"a.b.{name}.")):
        parts = whole(host)
        theirs = (
            parts.suffix == host,
            bool(parts.suffix),
            parts.top_domain_under_public_suffix or host,
        )
        if (is_public_suffix(host), has_public_suffix(host), registered_domain(host)) != theirs:
            differing.append(host)
    # tldextract overlooks a wildcard where a longer rule starts from the same name.
    rules = set(whole.tlds)
    for host in differing:
        labels = host.rstrip(".").split(".")
        assert any(f"*.{'.'.join(labels[n:])}" in rules for n in range(1, 4)), host
        assert any(
            rule.endswith(f".{host.removeprefix('a.').removeprefix('b.')}".rstrip("."))
            for rule in rules
        ), host


def test_wildcards_and_their_exceptions():
    assert is_public_suffix("co.ck") and is_public_suffix("ocp.customer-oci.com")
    assert registered_domain("a.b.co.ck") == "b.co.ck"
    assert registered_domain("a.www.ck") == "www.ck"
    assert registered_domain("a.b.xn--55qx5d.cn") == "b.xn--55qx5d.cn"
