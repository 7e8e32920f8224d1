use super::reading::Reading;
use crate::extract::Malformed;
pub(super) fn read(_text: &str) -> Result<Reading<'_>, Malformed> {
    Ok(Reading::new(super::Dialect::Netlify))
}
