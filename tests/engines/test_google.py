"""`google` goes through Serper or Startpage, and says which."""

from tests.engines.samples import KEY


def test_the_reply_names_the_route_and_the_old_variables_do_no_harm(engine, web):
    old = {"GOOGLE_API_KEY": KEY, "APIKEY_GOOGLE_SEARCH_ID": "mine"}
    for name, route in (("google", "Startpage"), ("google+serper", "Serper")):
        reply = engine(name, **old).search()
        assert (reply["engines"], reply["totalResults"]) == (["google"], 10)
        assert f"through {route}" in reply["warnings"][0]
    assert not web.visits("*googleapis*")


def test_a_route_that_is_named_too_is_asked_once_and_does_not_agree_with_itself(engine):
    one = engine("google")
    assert one.product.web("green tea", engines=["google", "startpage"])["engines"] == ["startpage"]
    assert len(one.asked) == 1


def test_a_route_that_is_switched_off_is_not_taken(engine):
    one = engine("google", SERPER_API_KEY=KEY, AGG_ENABLE_SERPER="0")
    assert "Startpage" in one.search()["warnings"][0]
    failure = engine("google", AGG_ENABLE_STARTPAGE="0").failure()
    assert failure["code"] == "refused" and len(one.asked) == 1
    assert engine("google", ALLOWED_SEARCH_ENGINES="google").results()


def test_its_news_come_through_serper_or_from_its_feed(engine):
    assert engine("google+serper").request(topic="news").path == "/news"
    engine("google_news")
    assert engine("google").search(topic="news")["engines"] == ["google_news"]
