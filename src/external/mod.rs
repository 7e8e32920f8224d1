//! Outside links, over HTTP.
