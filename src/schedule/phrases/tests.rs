use jiff::ZonedDateTime;
use proptest::prelude::*;

use super::*;

/// A Tuesday.
const NOW: &str = "2027-01-05T10:00:00[Europe/Berlin]";

/// The first `count` times, in the zone of `now`.
fn firings(text: &str, now: &str, count: usize) -> Result<Vec<ZonedDateTime>, Problem> {
    let now: ZonedDateTime = now.parse().unwrap();
    let (first, repeat) = parse(text)?.0.first(&now)?;
    let zoned = |at: jiff::Timestamp| at.to_zoned_datetime(now.time_zone().clone());
    Ok(std::iter::successors(Some(zoned(first)), |last| repeat.as_ref()?.after(last, last.timestamp()).map(zoned))
        .take(count)
        .collect())
}

#[test]
fn times_are_read_as_people_say_them() {
    let table = "
        in 20 min tea > 01-05 10:20 | 20m tea > 01-05 10:20 | me in half an hour to tea > 01-05 10:30 | tea in 2 hours > 01-05 12:00
        in 1h30m tea > 01-05 11:30 | in 1.5 hours tea > 01-05 11:30 | in an hour and a half tea > 01-05 11:30
        in 2 days at 8am tea > 01-07 08:00 | Tomorrow 9AM tea > 01-06 09:00 | 9:30pm tomorrow tea > 01-06 21:30
        tomorrow tea > 01-06 09:00 | tea tomorrow at 5 > 01-06 17:00 | at 9 tea > 01-05 21:00 | 09:00 tea > 01-06 09:00
        tonight at 8 tea > 01-05 20:00 | tomorrow evening tea > 01-06 20:00 | noon tea > 01-05 12:00 | 12am tea > 01-06 00:00
        midnight tea > 01-06 00:00 | at 7 in the evening tea > 01-05 19:00 | on friday 6.30pm tea > 01-08 18:30
        next tue 8am tea > 01-12 08:00 | Mar 1st 14:00 tea > 03-01 14:00 | 1 March 2027 at 2pm tea > 03-01 14:00
        2027-02-03 08:05 tea > 02-03 08:05 | 2027-02-03T08:05:00 tea > 02-03 08:05 | 2027/2/3 tea > 02-03 09:00
        every 90 min tea > 01-05 11:30, 01-05 13:00 | every hour tea > 01-05 11:00, 01-05 12:00
        every day at 7:15 tea > 01-06 07:15, 01-07 07:15 | every morning tea > 01-06 09:00, 01-07 09:00
        every mon and fri 8am tea > 01-08 08:00, 01-11 08:00 | every sunday 5pm tea > 01-10 17:00, 01-17 17:00
        every month on the 2nd tea > 02-02 09:00, 03-02 09:00 | 0 9 * * 5-6 tea > 01-08 09:00, 01-09 09:00
        20分钟后tea > 01-05 10:20 | 半小时后提醒我tea > 01-05 10:30 | 一个半小时后 tea > 01-05 11:30 | 三天后早上八点tea > 01-08 08:00
        明天早上九点tea > 01-06 09:00 | 明早７：３０ tea > 01-06 07:30 | 今晚八点半，tea > 01-05 20:30 | 后天下午三点二十tea > 01-07 15:20
        晚上12点 tea > 01-06 00:00 | 中午一点一刻tea > 01-05 13:15 | 下周一上午10点tea > 01-11 10:00 | 周五 tea > 01-08 09:00
        周三9点tea > 01-06 09:00 | 3月8日 tea > 03-08 09:00 | 15号下午两点零五分tea > 01-15 14:05
        每天晚上十点tea > 01-05 22:00, 01-06 22:00 | 每周一三五早上7点tea > 01-06 07:00, 01-08 07:00
        每周一9点tea > 01-11 09:00, 01-18 09:00 | 每周一到周五八点tea > 01-06 08:00, 01-07 08:00 | 每周六十点tea > 01-09 10:00, 01-16 10:00
        每个工作日9点 tea > 01-06 09:00, 01-07 09:00 | 每月1号tea > 02-01 09:00, 03-01 09:00 | 每隔两小时tea > 01-05 12:00, 01-05 14:00";
    let rows = table.split(['|', '\n']).filter_map(|row| row.trim().split_once(" > "));
    let read = |text| {
        let times = firings(text, NOW, 2)
            .map(|all| all.iter().map(|at| at.strftime("%m-%d %R").to_string()).collect::<Vec<_>>().join(", "));
        times.and_then(|times| Ok((times, parse(text)?.2)))
    };
    let wrong = rows
        .filter(|(text, expected)| read(text) != Ok((expected.to_string(), "tea")))
        .map(|(text, _)| (text, read(text)));
    assert_eq!(Vec::from_iter(wrong), []);
    assert_eq!(parse("九点一起吃饭").unwrap().2, "一起吃饭");
    assert_eq!(parse("tomorrow 3 eggs").unwrap().2, "3 eggs");
}

#[test]
fn a_time_that_cannot_be_kept_is_refused_for_its_cause() {
    for (text, problem) in [
        ("buy milk", Problem::Unclear),
        ("25:00 tea", Problem::Unclear),
        ("tomorrow 25:00 tea", Problem::Unclear),
        ("tomorrow 13pm tea", Problem::Unclear),
        ("明天25点tea", Problem::Unclear),
        ("3/4 9am tea", Problem::AmbiguousDate),
        ("today 8am tea", Problem::Past),
        ("feb 30 tea", Problem::Never),
        ("0 0 31 2 * tea", Problem::Never),
        ("every 5 seconds tea", Problem::TooOften),
    ] {
        assert_eq!(firings(text, NOW, 1), Err(problem), "{text}");
    }
}

#[test]
fn a_daily_job_fires_once_on_the_days_that_the_clocks_change() {
    let shown = |now| {
        Vec::from_iter(
            firings("every day 2:30 tea", now, 3).unwrap().iter().map(|at| at.strftime("%d %R%z").to_string()),
        )
    };
    assert_eq!(shown("2027-03-27T00:00[Europe/Berlin]"), ["27 02:30+0100", "28 03:00+0200", "29 02:30+0200"]);
    assert_eq!(shown("2027-10-30T00:00[Europe/Berlin]"), ["30 02:30+0200", "31 02:30+0200", "01 02:30+0100"]);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn whatever_is_read_lies_in_the_future(
        text in "((in|every|at|on|mar|pm|am|days?|min|每|周|月|号|点|半|十|九|明天|晚上|后|[0-9]{1,11}|[:./*-]|\\PC) ?){1,8}",
    ) {
        let now: ZonedDateTime = NOW.parse().unwrap();
        let times = firings(&text, NOW, 3).unwrap_or_default();
        prop_assert!(times.iter().all(|at| *at >= now) && times.windows(2).all(|pair| pair[0] < pair[1]));
    }
}
