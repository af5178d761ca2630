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
        每个工作日9点 tea > 01-06 09:00, 01-07 09:00 | 每月1号tea > 02-01 09:00, 03-01 09:00 | 每隔两小时tea > 01-05 12:00, 01-05 14:00
        me tomorrow to tea at 5pm > 01-06 17:00 | tea at 8am every day > 01-06 08:00, 01-07 08:00 | tea in 20 min. > 01-05 10:20
        8am tea daily > 01-06 08:00, 01-07 08:00 | mondays 9am tea > 01-11 09:00, 01-18 09:00 | tonight 11 tea > 01-05 23:00
        tomorrow at 1430 tea > 01-06 14:30 | tomorrow 14.30 tea > 01-06 14:30 | tomorrow around 3pm tea > 01-06 15:00
        tomorrow by 5pm tea > 01-06 17:00 | tomorrow half past 3 tea > 01-06 15:30 | tomorrow 930am tea > 01-06 09:30
        friday Jan 15 3pm tea > 01-15 15:00 | friday next week 3pm tea > 01-15 15:00 | next week tea > 01-11 09:00
        in 1 hour 30 tea > 01-05 11:30 | in four hours tea > 01-05 14:00 | in 1 month tea > 02-05 10:00 | in 12 weeks tea > 03-30 10:00
        on the 15th tea > 01-15 09:00 | 15/1 tea > 01-15 09:00 | this weekend tea > 01-09 09:00 | tomorrow at 3:30 tea > 01-06 15:30
        every week on monday 9am tea > 01-11 09:00, 01-18 09:00 | every 2 weeks on friday 5pm tea > 01-08 17:00, 01-22 17:00
        every other day at 8am tea > 01-06 08:00, 01-08 08:00 | every day at 9am and 9pm tea > 01-05 21:00, 01-06 09:00
        every mon, wed, and fri 7am tea > 01-06 07:00, 01-08 07:00 | every sat to mon tea > 01-09 09:00, 01-10 09:00
        every year on Mar 3 tea > 03-03 09:00, 03-03 09:00 | every 1st of the month tea > 02-01 09:00, 03-01 09:00
        明天提醒我下午3点tea > 01-06 15:00 | 明天提醒我tea，下午三点 > 01-06 15:00 | tea，明天下午3点 > 01-06 15:00 | 请帮我明儿早上8.30tea > 01-06 08:30
        1月15日（周五）下午3点tea > 01-15 15:00 | 两周后周五tea > 01-22 09:00 | 1小时半后tea > 01-05 11:30 | 八点差十分tea > 01-05 19:50
        明天上午12点左右tea > 01-06 12:00 | 下个月5号tea > 02-05 09:00 | 月底tea > 01-31 09:00 | 今年3月5日tea > 03-05 09:00
        半个月后tea > 01-20 10:00 | 一刻钟后tea > 01-05 10:15 | 周一到周五早上8点tea > 01-06 08:00, 01-07 08:00
        每天早上8点和晚上8点tea > 01-05 20:00, 01-06 08:00 | 每月1号和15号tea > 01-15 09:00, 02-01 09:00 | 每晚十点tea > 01-05 22:00, 01-06 22:00
        每两周周五下午3点tea > 01-08 15:00, 01-22 15:00 | 每月最后一天tea > 01-31 09:00, 02-28 09:00 | 每隔一天tea > 01-07 10:00, 01-09 10:00
        tomorrow at eight tea > 01-06 08:00 | in twenty-five minutes tea > 01-05 10:25 | tea tomorrow at 5pm please > 01-06 17:00
        tea on the 1st of every month > 02-01 09:00, 03-01 09:00 | monthly on the 5th tea > 02-05 09:00, 03-05 09:00
        every other friday 4pm tea > 01-08 16:00, 01-22 16:00 | end of the month tea > 01-31 09:00 | 再过十分钟tea > 01-05 10:10
        每周1到5 tea > 01-06 09:00, 01-07 09:00 | 每月月底tea > 01-31 09:00, 02-28 09:00";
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
}

#[test]
fn the_text_keeps_what_only_looks_like_a_time() {
    let table = "九点|一起吃饭 下午3点|2号会议室开会 明天3点|10号楼开会 明天九点|五个人开会 九点|十字路口见 八点|半价抢购 9点|明确需求 明天|晚饭订位 \
                 明天|早点起床 明天|买一点水果 下午3点|今日总结 20分钟后|看3点的票 9am|_prepare_for_friday 9am|_5_min_plank \
                 tomorrow_9am|_3_eggs tomorrow|_3d_print tomorrow|_30_eggs 明天|3个鸡蛋 \
                 in_20_min|_check_the_3pm_train tomorrow|_the_bins 周六|三里屯吃饭 周五|五道口聚餐 周日|天津出差 \
                 每周一|_三楼例会 明天|晚一点打电话 明天早上6点|_半马报名 上午10点|_10分钟站会 晚上七点|五道口见 9pm|_night_cream \
                 in_1_hour|_20_pushups tomorrow_9am|_prepare_the_weekly";
    for (when, text) in table.split_whitespace().filter_map(|row| row.split_once('|')) {
        let [when, text] = [when, text].map(|part| part.replace('_', " "));
        assert_eq!(parse(&format!("{when}{text}")), Ok((parse_whole(&when).unwrap(), when.clone(), text.trim())));
    }
}

#[test]
fn a_time_that_cannot_be_kept_is_refused_for_its_cause() {
    for (text, problem) in [
        ("buy milk", Problem::Unclear),
        ("25:00 tea", Problem::Unclear),
        ("tomorrow 25:00 tea", Problem::Unclear),
        ("tomorrow 13pm tea", Problem::Unclear),
        ("明天25点tea", Problem::Unclear),
        ("tomorrow 3-4pm tea", Problem::Unclear),
        ("tomorrow 10 min before 3pm tea", Problem::Unclear),
        ("tomorrow 9am EST tea", Problem::Unclear),
        ("every hour from 9 to 5 tea", Problem::Unclear),
        ("every 30 min on weekdays tea", Problem::Unclear),
        ("every day 8am and 8:30pm tea", Problem::Unclear),
        ("friday book a table for 7pm", Problem::Unclear),
        ("明天把会议改到下午三点", Problem::Unclear),
        ("every day 8am tea for 10 days", Problem::Unclear),
        ("每天8点tea，连续7天", Problem::Unclear),
        ("每周三次tea", Problem::Unclear),
        ("每天三次tea", Problem::Unclear),
        ("每小时的30分tea", Problem::Unclear),
        ("0 0 9 * * * tea", Problem::Unclear),
        ("tea 3/4 at 9am", Problem::AmbiguousDate),
        ("3/4 9am tea", Problem::AmbiguousDate),
        ("tomorrow 7 gym", Problem::AmbiguousHour),
        ("tomorrow seven, gym", Problem::AmbiguousHour),
        ("friday 0730 gym", Problem::AmbiguousHour),
        ("every day 7 gym", Problem::AmbiguousHour),
        ("in 2 days 7 gym", Problem::AmbiguousHour),
        ("明天７　健身", Problem::AmbiguousHour),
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
            firings("every day 2:30am tea", now, 3).unwrap().iter().map(|at| at.strftime("%d %R%z").to_string()),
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

#[test]
fn fuzz_times() {
    let samples = "me in an hour and a half to tea|in 1.5 hours tea|in 1h30m tea|in 2 days at 8am tea|tea tomorrow at 5pm please|\
        1 March 2027 at 2pm tea|2027-02-03T08:05:00 tea|every 90 min tea|every mon, wed, and fri 7am tea|0 9 * * 5-6 tea|\
        every 2 weeks on friday 5pm tea|every year on Mar 3 tea|tea on the 1st of every month|in twenty-five minutes tea|\
        friday next week half past 3 tea|in 1 month tea|一个半小时后 tea|明早７：３０ tea|15号下午两点零五分tea|每隔两小时tea|\
        每周一到周五八点tea|明天提醒我tea，下午三点|两周后周五tea|下个月5号tea|今年3月5日tea|每月最后一天tea|每天早上8点和晚上8点tea";
    crate::fuzz::fuzz(&Vec::from_iter(samples.split('|')), |text| {
        let Ok(times) = firings(text, NOW, 3) else { return false };
        assert!(times[0] > NOW.parse::<ZonedDateTime>().unwrap() && times.is_sorted_by(|one, next| one < next));
        true
    });
}
