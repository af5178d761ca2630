//! People's time zones, which are kept as IANA names.

use jiff::Timestamp;
use jiff::tz::{self, TimeZone};

use crate::people::{self, Party};
use crate::store::{self, OwnerId, Tx};
use crate::text::half_width;

/// Offered as buttons.
pub const COMMON: [&str; 6] =
    ["Asia/Shanghai", "Europe/London", "Europe/Berlin", "America/New_York", "America/Los_Angeles", "UTC"];
const OTHER_NAMES: [(&str, &str); 11] = [
    (
        "beijing china 北京 北京时间 上海 中国 深圳 广州 成都 杭州 南京 武汉 重庆 西安 天津 中国北京 中国标准时间 国内 东八区",
        "Asia/Shanghai",
    ),
    ("香港", "Asia/Hong_Kong"),
    ("台北", "Asia/Taipei"),
    ("东京", "Asia/Tokyo"),
    ("新加坡", "Asia/Singapore"),
    ("伦敦", "Europe/London"),
    ("纽约 boston washington est edt", "America/New_York"),
    ("洛杉矶 san_francisco seattle pst pdt", "America/Los_Angeles"),
    ("cet cest", "Europe/Berlin"),
    ("india delhi mumbai utc+5:30 gmt+5:30", "Asia/Kolkata"),
    ("utc gmt", "UTC"),
];

/// By its name in any letter case, its city, or whole hours from UTC.
pub fn find(name: &str) -> Option<String> {
    let name = half_width(name).to_lowercase().split_whitespace().collect::<Vec<_>>().join("_");
    if let Some((_, zone)) = OTHER_NAMES.iter().find(|(names, _)| names.split(' ').any(|known| known == name)) {
        return Some((*zone).to_owned());
    }
    let offset = name.trim_start_matches("utc").trim_start_matches("gmt").replace('_', "");
    let hours = offset.trim_end_matches(":00").parse::<i16>().ok().filter(|_| offset.starts_with(['+', '-']));
    // These names have the sign the other way round.
    let name = hours.map_or(name, |hours| format!("etc/gmt{:+}", -i32::from(hours)));
    let is_meant = |known: &String| {
        let known = known.to_lowercase();
        known.split_once('/').is_some_and(|(_, city)| known == name || city == name)
    };
    tz::db().available().map(|known| known.to_string()).find(is_meant)
}

pub fn get(name: Option<&str>) -> TimeZone {
    name.and_then(|name| TimeZone::get(name).ok()).unwrap_or(TimeZone::UTC)
}

pub fn of_system() -> String {
    TimeZone::system().iana_name().unwrap_or("UTC").to_owned()
}

pub fn show(at: Timestamp, zone: Option<&str>) -> String {
    let at = at.to_zoned_datetime(get(zone));
    format!("{} {}", at.strftime(if at.second() == 0 { "%F %R" } else { "%F %T" }), zone.unwrap_or("UTC"))
}

pub fn set(tx: &mut Tx, person: OwnerId, zone: &str) -> store::Result<()> {
    people::get(tx, person)?.map_or(Ok(()), |person| Party { zone: Some(zone.to_owned()), ..person }.save(tx))
}

/// As [`set`], unless they have one.
pub fn adopt(tx: &mut Tx, person: OwnerId, zone: &str) -> store::Result<()> {
    if people::get(tx, person)?.is_some_and(|known| known.zone.is_none()) { set(tx, person, zone) } else { Ok(()) }
}
