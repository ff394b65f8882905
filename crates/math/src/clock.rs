//! The time, on any platform. The standard library's clock panics in a browser.

pub use web_time::Instant;

#[inline]
#[allow(
    clippy::disallowed_methods,
    reason = "outside a browser, this is the standard clock under another name"
)]
pub fn now() -> Instant {
    Instant::now()
}
