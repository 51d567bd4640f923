//! A tally against a driver that samples every 200 ms and keeps 14 s.

use proptest::prelude::*;

use super::*;

/// A card that draws 100 W, and whose load is a function of the time.
fn look(now: u64, load: impl Fn(u64) -> u32) -> Look {
    let ends = (0..70).rev().filter_map(|back| (now / 200).checked_sub(back)).map(|it| 200 * it);
    let samples =
        ends.map(|end| Sample { age_millis: (now - end).cast_signed(), percent: load(end) });
    let counters = Counters {
        millijoules: Ok(100 * now),
        power_nanos: Ok(0),
        heat_nanos: Err("it is refused".into()),
    };
    Look {
        used_bytes: Ok(now),
        processes: Ok(Vec::new()),
        work: Some((Ok(samples.collect()), counters)),
    }
}

fn started() -> Tally {
    let mut tally = Tally::new("GPU-0".into());
    tally.add(0, &look(0, |_| 100));
    tally.begin(0, true);
    tally
}

#[test]
fn looks_in_step_with_the_work_do_not_mislead() {
    let mut tally = started();
    let bursts = |end: u64| [100, 0, 0, 0, 50][(end / 200 % 5) as usize];
    (1..=30).for_each(|second| tally.add(1000 * second, &look(1000 * second, bursts)));
    let usage = tally.usage(30_000, true);
    assert_eq!((usage.busy_percent, usage.energy_joules), (Some(30.0), Some(3000.0)));
    assert_eq!((usage.power_throttled_millis, usage.heat_throttled_millis), (Some(0), None));
    assert_eq!(usage.absent["heatThrottledMillis"], "it is refused");
}

#[test]
fn a_stretch_without_samples_is_neither_idle_nor_busy() {
    let mut tally = started();
    tally.add(60_000, &look(60_000, |_| 100));
    let usage = tally.usage(60_000, true);
    assert_eq!((usage.busy_percent, usage.sampled_millis), (Some(100.0), 14_000));
    let text = Usage { span_millis: 60_000, gpus: vec![usage] }.to_string();
    assert!(
        text.contains("100%, apart from 46.0 s without samples") && text.contains("??##"),
        "{text}"
    );
}

#[test]
fn a_driver_that_stops_answering_gives_no_zero() {
    let usage = started().usage(5000, false);
    assert_eq!(
        (usage.busy_percent, usage.energy_joules, usage.peak_memory_bytes),
        (None, None, None)
    );
    assert!(
        usage.absent.len() == 6 && usage.absent.values().all(|it| it.contains("did not answer"))
    );
}

#[test]
fn a_week_of_changing_processes_takes_no_more_room() {
    let (mut tally, step) = (started(), 600_000);
    for at in 1..=1008 {
        let process =
            Process { pid: at as u32, name: None, memory_bytes: Some(at), is_this_process: false };
        tally.add(at * step, &Look { processes: Ok(vec![process]), ..look(at * step, |_| 40) });
    }
    let usage = tally.usage(1008 * step, true);
    assert!(
        usage.chart.len() <= 60 && usage.processes.len() == 32 && usage.processes[0].pid == 1008
    );
}

#[test]
fn memory_that_no_listed_process_holds_is_not_lost() {
    let unseen = |held: Option<u64>, used_mib: u64| {
        let process = Process {
            pid: 1,
            name: None,
            memory_bytes: held.map(|it| it << 20),
            is_this_process: false,
        };
        Processes::new(Ok(vec![process]), Some(used_mib << 20))
            .unseen_memory_bytes
            .map(|it| it >> 20)
    };
    assert_eq!(
        [unseen(Some(500), 510), unseen(Some(500), 9500), unseen(None, 9500)],
        [Some(0), Some(9000), None]
    );
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn laps_count_each_sample_once(pauses in proptest::collection::vec((1..5000u64, any::<bool>()), 1..30)) {
        let (mut tally, mut now, mut sampled) = (started(), 0, 0);
        for (pause, is_lap) in pauses {
            now += pause;
            tally.add(now, &look(now, |_| 70));
            if is_lap {
                sampled += tally.usage(now, true).sampled_millis;
                tally.begin(now, true);
            }
        }
        prop_assert_eq!(sampled + tally.usage(now, true).sampled_millis, now / 200 * 200);
    }
}
