//! A progress bar, on a terminal, once a run has taken long enough to need one.

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use linkshift::Progress;

const QUIET_TIME: Duration = Duration::from_millis(500);

/// The bar is cleared when this is dropped.
pub struct Bar {
    bar: ProgressBar,
    started: Instant,
    is_shown: AtomicBool,
}

impl Bar {
    pub fn on_terminal() -> Option<Arc<dyn Progress>> {
        let style = io::stderr()
            .is_terminal()
            .then(|| ProgressStyle::with_template("{msg} {wide_bar} {human_pos}/{human_len}"))?;
        let bar = ProgressBar::hidden().with_style(style.ok()?);
        Some(Arc::new(Self { bar, started: Instant::now(), is_shown: AtomicBool::new(false) }))
    }
}

impl Progress for Bar {
    fn begin(&self, task: &'static str, steps: usize) {
        self.bar.set_message(task);
        self.bar.set_length(steps as u64);
        self.bar.set_position(0);
    }

    fn step(&self) {
        if !self.is_shown.load(Relaxed)
            && self.started.elapsed() > QUIET_TIME
            && !self.is_shown.swap(true, Relaxed)
        {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.bar.inc(1);
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
