# shellcheck shell=bash
# The wheel: its command, and its module with the module's types, tests and examples.
: "${root:?}" "${work:?}" "${version:?}"

test_wheel() {
  expect 0 env -C "$root" ruff check --no-cache
  expect 0 env -C "$root" ruff format --check --no-cache

  expect 0 python3 -m venv venv
  expect 0 venv/bin/pip wheel --no-deps "$root"
  expect 0 venv/bin/pip install --no-index ./linkshift-"$version"-cp39-abi3-*.whl
  try_installed venv/bin/linkshift
  # A script in its place would start an interpreter on every run.
  [[ $(head -c 4 venv/bin/linkshift) == $'\x7fELF' ]] || fail "the wheel's command is not native"

  expect 0 venv/bin/pip install mypy==2.5.0 pytest==9.2.0 types-lxml==2026.2.16 types-setuptools
  expect 0 venv/bin/pytest -p no:cacheprovider "$root/python/tests"
  expect 0 venv/bin/python -m mypy.stubtest linkshift
  expect 0 venv/bin/mypy --config-file "$root/pyproject.toml" --package linkshift
  expect 0 venv/bin/mypy --config-file "$root/pyproject.toml" \
    "$root"/{setup.py,python/tests,examples/*.py,benches/documents/*.py}

  expect 0 venv/bin/python "$root/examples/feed.py"
  printed 'src="https://example.org/blog/2027/hello/map.png"'
  expect 0 env -C "$root" "$PWD/venv/bin/python" examples/crawler.py
  printed "/comp348/week4.html  Week 4: Crawling"
}
