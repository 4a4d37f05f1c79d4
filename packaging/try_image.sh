#!/usr/bin/env bash
# Tries the image `advent-search` on a small site, in a network that reaches nothing else.
set -euxo pipefail
name=advent-try-$$
site=$(mktemp -d)
trap 'docker rm -fv "$name"-{site,redis,server,worker}; docker network rm "$name"; rm -r "$site"' EXIT
chmod 755 "$site"
echo '<title>Tea</title><p>The garden needs shade. <a href="/a.html">More</a>' >"$site/index.html"
echo '<title>More</title><p>Oolong is partly oxidised.' >"$site/a.html"
echo '<title>App</title><p id=a></p><script>a.innerText = "Made by " + "a script"</script>' >"$site/app.html"

docker network create --internal "$name"
beside=(-d --network "$name")
confined=(--cap-drop ALL --security-opt seccomp=unconfined -e ADVENT_ALLOW_PRIVATE_HOSTS=site.test)
docker run "${beside[@]}" --name "$name-redis" --network-alias redis redis:7
docker run "${beside[@]}" --name "$name-site" --network-alias site.test -v "$site:/site:ro" \
    --entrypoint python advent-search -m http.server -d /site 8000
docker run "${beside[@]}" --name "$name-server" "${confined[@]}" -e ADVENT_HTTP_TOKEN=a-trial-token advent-search
server() { docker exec "$name-server" "$@"; }
soon() { for _ in {1..30}; do "$@" && return; sleep 1; done; return 1; }
said() { [[ $(docker logs "$name-$1" 2>&1) == *"$2"* ]]; }

soon said redis "Ready to accept"
docker run "${beside[@]}" --name "$name-worker" "${confined[@]}" advent-search worker --redis redis://redis
soon said worker "Working for"
soon said server "Serving MCP"

[[ $(server id -u) == 10001 ]]
[[ $(server advent get http://site.test:8000/app.html --render always) == *"Made by a script"* ]]
server advent crawl http://site.test:8000/ --redis redis://redis
search="http://localhost:8765/a-trial-token/search?q=oolong&engines=library"
ask="import sys, urllib.request; print(urllib.request.urlopen(sys.argv[1]).read())"
[[ $(server python -c "$ask" "$search") == *"/a.html"* ]]
