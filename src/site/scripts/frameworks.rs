//! The frameworks that compile a site's base path into its scripts, and how a build shows it.

/// One way in which a framework's build holds its base.
#[derive(Debug)]
pub(crate) struct Framework {
    pub name: &'static str,
    /// The setting to build again with.
    pub setting: &'static str,
    /// All of these hold for a script of such a build.
    signs: &'static [Sign],
    pub(super) base: Base,
    pub(super) replaceable: Replaceable,
}

#[derive(Debug)]
enum Sign {
    /// The script has one of these texts.
    Has(&'static [&'static str]),
    /// The script has none of these texts.
    Lacks(&'static [&'static str]),
    /// The script's path has this text.
    InPath(&'static str),
}

/// Which string of the script is the base.
#[derive(Clone, Copy, Debug)]
pub(super) enum Base {
    /// The value of a property of this name.
    Property(&'static str),
    /// The one that ends with this directory.
    Before(&'static str),
    /// The one that Vite's preload helper puts before each path.
    PreloadHelper,
    /// Any that is the site's path. A router with none works only at the root.
    OfRouter,
}

/// When replacing strings is enough to move such a build.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum Replaceable {
    Always,
    /// The base is in many strings. They can be told from others unless it is `/`.
    UnlessAtRoot,
    /// The base is also in data that are not scripts or JSON.
    Never,
}

use self::Base::{Before, OfRouter, PreloadHelper, Property};
use self::Replaceable::{Always, Never, UnlessAtRoot};
use self::Sign::{Has, InPath, Lacks};

/// webpack's public path. A library's bundle often sets one that it never joins to anything.
const PUBLIC_PATH: Base = Property("p");
const USES_PUBLIC_PATH: Sign = Has(&[".p+", ".p +"]);
const PRELOADS: Sign = Has(&["modulepreload"]);
const VUE_ROUTER: Sign = Has(&["router-link-exact-active"]);
/// Nuxt gives its router the base that its pages state.
const NOT_NUXT: Sign = Lacks(&["__NUXT__"]);

macro_rules! table {
    ($($name:literal $setting:literal [$($sign:expr),*] $base:expr, $replaceable:expr;)*) => {
        &[$(Framework {
            name: $name,
            setting: $setting,
            signs: &[$($sign),*],
            base: $base,
            replaceable: $replaceable,
        }),*]
    };
}

/// A framework comes before the bundler that it is built on, and the first row for a string counts.
pub(super) const FRAMEWORKS: &[Framework] = table! {
    "Next.js" "basePath" [Has(&["_N_E", "TURBOPACK"])] Before("/_next/"), Never;
    "Nuxt" "app.baseURL" [Has(&["__NUXT__"]), Has(&["buildAssetsDir"])] Property("baseURL"), UnlessAtRoot;
    "Nuxt" "router.base" [USES_PUBLIC_PATH] Before("/_nuxt/"), UnlessAtRoot;
    "Gatsby" "pathPrefix" [InPath("webpack-runtime-")] PUBLIC_PATH, UnlessAtRoot;
    "SvelteKit" "paths.base" [Has(&["__sveltekit_", "sveltekit-hydrate"])] Property("base"), Always;
    "SvelteKit" "paths.base" [InPath("_app/immutable/"), PRELOADS] PreloadHelper, Always;
    "Docusaurus" "baseUrl" [Has(&["__docusaurus"])] Property("baseUrl"), UnlessAtRoot;
    "Docusaurus" "baseUrl" [Has(&[".gca="])] PUBLIC_PATH, UnlessAtRoot;
    "VitePress" "base" [Has(&["__VP_"]), PRELOADS] PreloadHelper, UnlessAtRoot;
    "VuePress" "base" [Has(&["vuepress", "VUEPRESS"]), PRELOADS] PreloadHelper, UnlessAtRoot;
    "VuePress" "base" [Has(&["vuepress", "VUEPRESS"]), USES_PUBLIC_PATH] PUBLIC_PATH, UnlessAtRoot;
    "Astro" "base" [InPath("_astro/"), PRELOADS] PreloadHelper, Always;
    "Create React App" "homepage" [Has(&["\"static/js/", "\"static/media/"]), USES_PUBLIC_PATH] PUBLIC_PATH, Always;
    "Vite" "base" [PRELOADS] PreloadHelper, Always;
    "webpack" "output.publicPath" [USES_PUBLIC_PATH] PUBLIC_PATH, Always;
    // A router that keeps its route in the fragment works anywhere.
    "React Router" "basename" [
        Has(&["v5Compat", "computedMatch", "{usr:"]),
        Has(&["popstate"]),
        Lacks(&["hashbang", "location.hash.subst", "__docusaurus"])
    ] OfRouter, UnlessAtRoot;
    "Vue Router" "base" [VUE_ROUTER, Has(&["mode:\"history\""]), NOT_NUXT] OfRouter, UnlessAtRoot;
    "Vue Router" "createWebHistory(base)" [
        VUE_ROUTER,
        Has(&["popstate"]),
        Lacks(&["location.host?", "location.host ?", "_routerRoot"]),
        NOT_NUXT
    ] OfRouter, UnlessAtRoot;
};

impl Framework {
    /// Whether the script `text`, in the file at `path`, looks like one of this framework's.
    pub(super) fn has_built(&self, path: &str, text: &str) -> bool {
        let has_any = |texts: &[&str]| texts.iter().any(|it| text.contains(it));
        self.signs.iter().all(|sign| match sign {
            Has(texts) => has_any(texts),
            Lacks(texts) => !has_any(texts),
            InPath(part) => path.contains(part),
        })
    }

    /// Where the script `text` first shows this framework.
    pub(super) fn first_sign(&self, text: &str) -> Option<std::ops::Range<usize>> {
        let Some(Has(texts)) = self.signs.first() else { return None };
        texts.iter().find_map(|it| text.find(it).map(|at| at..at + it.len()))
    }
}
