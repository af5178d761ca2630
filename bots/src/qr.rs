//! QR codes, for links that a chat refuses or that another device is to open.

use qrcode::render::svg;
use qrcode::render::unicode::Dense1x2;
use qrcode::{Color, QrCode};

use crate::{Media, MediaKind};

const PIXELS_PER_MODULE: usize = 8;
/// The white border that scanners need, in modules.
const QUIET_ZONE: usize = 4;

/// `None` for a text too long for a QR code.
pub fn picture(text: &str) -> Option<Media> {
    let code = QrCode::new(text).ok()?;
    let side = (code.width() + 2 * QUIET_ZONE) * PIXELS_PER_MODULE;
    let module = |pixel: usize| (pixel / PIXELS_PER_MODULE).checked_sub(QUIET_ZONE).filter(|&at| at < code.width());
    let is_dark = |x, y| module(x).zip(module(y)).is_some_and(|place| code[place] == Color::Dark);
    let pixels: Vec<u8> = (0..side * side).map(|at| if is_dark(at % side, at / side) { 0 } else { u8::MAX }).collect();
    let (mut bytes, side) = (Vec::new(), u32::try_from(side).ok()?);
    png::Encoder::new(&mut bytes, side, side).write_header().ok()?.write_image_data(&pixels).ok()?;
    Some(Media { kind: MediaKind::Image, name: "link.png".to_owned(), bytes })
}

/// As SVG.
pub fn drawing(text: &str) -> Option<String> {
    Some(QrCode::new(text).ok()?.render::<svg::Color>().build())
}

/// Black on white, whatever the terminal's own colours.
pub fn for_terminal(text: &str) -> Option<String> {
    let look = anstyle::AnsiColor::Black.on(anstyle::AnsiColor::BrightWhite);
    let blocks = QrCode::new(text).ok()?.render::<Dense1x2>().build();
    Some(blocks.lines().map(|line| format!("{look}{line}{look:#}\n")).collect())
}
