//! What the name of an attribute that no standard lists says about its value.

/// The attributes from which lazy-loading scripts take a URL. Each name follows `data-`.
const LAZY: &[&str] = &[
    // lazysizes, lozad, vanilla-lazyload, reveal.js and most others.
    "src",
    "srcset",
    "poster",
    "bg",
    "bgset",
    "bg-hidpi",
    "background",
    "background-image",
    "background-video",
    // WP Rocket, Jetpack and Hexo's themes.
    "lazy-src",
    "lazy-srcset",
    // jQuery Lazy Load, slick, Flickity, Echo and Revolution Slider.
    "original",
    "original-src",
    "lazy",
    "flickity-lazyload",
    "flickity-lazyload-src",
    "flickity-lazyload-srcset",
    "echo",
    "lazyload",
];

#[inline(always)]
pub(super) fn is_lazy_attribute(name: &[u8]) -> bool {
    matches!(name, [b'd' | b'D', _, _, _, b'-', ..]) && is_listed(name)
}

#[inline(never)]
fn is_listed(name: &[u8]) -> bool {
    let (prefix, rest) = name.split_at("data-".len());
    LAZY.iter().any(|known| known.as_bytes().eq_ignore_ascii_case(rest))
        && prefix.eq_ignore_ascii_case(b"data-")
}

/// Text for people, and identifiers that only look like URLs, are never followed.
#[inline(always)]
pub(super) fn may_be_probable(name: &[u8]) -> bool {
    const NEVER: &[&str] = &[
        "class",
        "title",
        "alt",
        "aria-label",
        "placeholder",
        "about",
        "itemid",
        "itemtype",
        "prefix",
        "resource",
        "vocab",
        "xmlns",
    ];
    !NEVER.iter().any(|never| never.as_bytes().eq_ignore_ascii_case(name))
        && !name.starts_with(b"xmlns:")
}
