//! A decimal number with a unit, such as `1.5G` or `0.3s`, read without floating point so that
//! what is written reads back exactly. Fractions of the base unit are dropped, where `parse-size`
//! rounds them, and a time needs no unit, where `humantime` demands one.

/// More decimals than this are below the base unit of every quantity.
const MAX_DECIMALS: usize = 18;

/// Reads `text` as a count of base units, rounded down. `unit_size` is given the unit in lower
/// case, and `expected` is the cause of the error for text of another form.
pub(super) fn parse(
    text: &str,
    unit_size: fn(&str) -> Option<u64>,
    expected: &str,
) -> Result<u64, String> {
    if text.starts_with('-') {
        return Err("it cannot be negative".into());
    }
    let number = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let unit = unit_size(&text[number.len()..].to_ascii_lowercase()).ok_or(expected)?;
    let number = number.trim_end().replace('_', "");
    let (whole, decimals) = number.split_once('.').unwrap_or((&number, ""));
    let digits = [whole, decimals].concat();
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(expected.into());
    }
    let decimals = decimals.len().min(MAX_DECIMALS);
    digits[..whole.len() + decimals]
        .parse::<u128>()
        .ok()
        .and_then(|scaled| {
            let one = 10_u128.pow(decimals as u32);
            let whole = (scaled / one).checked_mul(unit.into())?;
            whole.checked_add(scaled % one * u128::from(unit) / one)
        })
        .and_then(|count| u64::try_from(count).ok())
        .ok_or_else(|| "it is too large".into())
}
