"""A feed generator. Readers show an entry away from its page, so its links must be absolute."""

from xml.etree.ElementTree import Element, SubElement, tostring

import linkshift

POSTS = {
    "https://example.org/blog/2027/hello/": (
        '<p><img src="map.png" alt="A map"> See <a href="../plans/">the plans</a>'
        '<a href="#note-1">¹</a>.</p>'
    ),
}

rss = Element("rss", version="2.0")
channel = SubElement(rss, "channel")
for url, html in POSTS.items():
    item = SubElement(channel, "item")
    SubElement(item, "link").text = url
    SubElement(item, "description").text = linkshift.absolutize(html, url, fragments=True)
print(tostring(rss, encoding="us-ascii").decode())
