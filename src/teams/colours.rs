//! The tint of each member, from its team's collection.

pub const CLASSIC: [&str; 9] =
    ["#d9822b", "#2b8fd9", "#3aa76d", "#c2478f", "#7a5cd6", "#d6b02b", "#d9534f", "#2bb3b3", "#7f8c4a"];

/// Each with its chroma, lightness and first hue, in OKLCH.
const COLLECTIONS: [(&str, f64, f64, u32); 7] = [
    ("vivid-pop", 0.15, 0.62, 25),
    ("dusty-pastel-pro", 0.066, 0.63, 25),
    ("coastal-mist", 0.042, 0.76, 235),
    ("executive-jewel", 0.089, 0.46, 15),
    ("sharp-saas", 0.13, 0.57, 10),
    ("soft-neutral-editorial", 0.042, 0.70, 30),
    (MONOCHROME, 0.01, 0.65, 25),
];
const MONOCHROME: &str = "monochrome-accent";
const ACCENT_CHROMA: f64 = 0.06;

pub fn collections() -> impl Iterator<Item = &'static str> {
    ["classic"].into_iter().chain(COLLECTIONS.map(|(name, ..)| name))
}

/// As CSS, for the member at `place` among `count`.
pub fn tint(team: &super::Team, place: usize, count: usize) -> String {
    let Some((name, chroma, lightness, offset)) =
        COLLECTIONS.into_iter().find(|(name, ..)| Some(*name) == team.collection.as_deref())
    else {
        return CLASSIC[place % CLASSIC.len()].to_owned();
    };
    let fnv = team.id.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    let hue = (f64::from(offset + fnv % 360) + place as f64 * 360.0 / count as f64) % 360.0;
    let chroma = if name == MONOCHROME && [0, count / 2].contains(&place) { ACCENT_CHROMA } else { chroma };
    format!("oklch({lightness} {chroma} {hue:.1})")
}
