//! Following a request through rules and redirects to its end.

use url::Url;

use super::answer::{Answer, MOST_REDIRECTS, Miss, MissReason, Outcome};
use super::lookup::{Absence, Lookup, Request, Step};
use super::rules::{Action, Dialect, Match, Rules};

/// A lookup, and the rules around it.
#[derive(Clone, Copy)]
pub(super) struct Router<'a> {
    pub lookup: Lookup<'a>,
    pub rules: Option<&'a Rules>,
}

/// What one request leads to.
enum Hop {
    End(Outcome, Option<&'static str>),
    Redirect(Url),
}

impl Router<'_> {
    pub fn follow(&self, url: &Url) -> Answer {
        self.follow_from(url, None)
    }

    /// Whether a visitor who meets the conditions of some rule is answered at `url`.
    pub fn answers_on_condition(&self, url: &Url) -> bool {
        let found = self.rules.and_then(|rules| rules.first_conditional(url));
        found.is_some_and(|found| {
            // A rule for the whole site must not excuse every miss in it.
            let needs_file = found.rule.is_site_wide();
            let outcome = self.follow_from(url, Some(found)).outcome;
            matches!(outcome, Outcome::File(_)) || !needs_file && !outcome.is_failure()
        })
    }

    fn follow_from(&self, url: &Url, mut assumed: Option<Match<'_>>) -> Answer {
        let mut redirected_to: Option<Url> = None;
        let mut used_catch_all = false;
        for _ in 0..=MOST_REDIRECTS {
            let current = redirected_to.as_ref().unwrap_or(url);
            match self.hop(current, assumed.take(), &mut used_catch_all) {
                Hop::End(Outcome::File(file), unverified) if used_catch_all => {
                    return Answer { outcome: Outcome::Fallback(file), redirected_to, unverified };
                }
                Hop::End(outcome, unverified) => {
                    return Answer { outcome, redirected_to, unverified };
                }
                Hop::Redirect(mut next) => {
                    if next.fragment().is_none() {
                        next.set_fragment(redirected_to.as_ref().and_then(Url::fragment));
                    }
                    redirected_to = Some(next);
                }
            }
        }
        Answer { outcome: Outcome::Loop, redirected_to, unverified: None }
    }

    /// Sets `used_catch_all` if a rule answers that would give the same file for any path.
    fn hop(&self, url: &Url, assumed: Option<Match<'_>>, used_catch_all: &mut bool) -> Hop {
        let Some(request) = self.lookup.request(url) else { return ELSEWHERE };
        if let Some(next) = self.lookup.early_redirect(&request) {
            return self.take(Step::Redirect(next), url, &request);
        }
        let step = self.lookup.find(&request);
        let Some(rules) = self.rules else { return self.take(step, url, &request) };
        if rules.dialect == Dialect::Apache && request.has_refused_slashes() {
            return self.take(step, url, &request);
        }
        let found = match step {
            _ if assumed.is_some() => Ok(assumed),
            Step::Miss(_) => rules.first(url, None),
            Step::Serve(_) | Step::Redirect(_) => rules.first_if_forced(url),
        };
        let Ok(found) = found else { return self.take_undecided(step, url, &request) };
        let Some(found) = found else { return self.take(step, url, &request) };
        let Some(target) = found.target(url) else { return ELSEWHERE };
        match (found.rule.action, step) {
            (Action::Redirect, _) => {
                *used_catch_all |= found.rule.is_site_wide() && found.rule.is_catch_all();
                Hop::Redirect(target)
            }
            (Action::RunProgram, _) => ELSEWHERE,
            (Action::Rewrite, _) => self.rewrite(rules, found, target, used_catch_all),
            (Action::Refuse, Step::Serve(_) | Step::Redirect(_))
                if found.rule.has_no_target() || target.path() != url.path() =>
            {
                self.miss(
                    url,
                    &request,
                    Absence::Unpublished("a forced rule answers with an error"),
                )
            }
            (Action::Refuse, step) => self.take(step, url, &request),
        }
    }

    fn rewrite<'r>(
        &self,
        rules: &'r Rules,
        mut found: Match<'r>,
        mut target: Url,
        used_catch_all: &mut bool,
    ) -> Hop {
        for _ in 0..MOST_REDIRECTS {
            *used_catch_all |= found.rule.is_catch_all();
            let Some(request) = self.lookup.request(&target) else { return ELSEWHERE };
            if rules.dialect.runs_programs_at(target.path()) {
                let file = self.lookup.find_final(&request);
                return file.map_or(ELSEWHERE, |file| Hop::End(Outcome::File(file), None));
            }
            let step = match rules.dialect {
                // These hosts send the visitor the redirect that the lookup gives.
                Dialect::Cloudflare | Dialect::Gitlab => self.lookup.find(&request),
                Dialect::Netlify | Dialect::Vercel | Dialect::Firebase | Dialect::Apache => {
                    self.lookup.find_final(&request).map_or_else(Step::Miss, Step::Serve)
                }
            };
            if rules.dialect != Dialect::Vercel || !matches!(step, Step::Miss(_)) {
                return self.take(step, &target, &request);
            }
            // Only Vercel tries its later rules on a rewritten path.
            let Ok(later) = rules.first(&target, Some(&found)) else {
                return self.take_undecided(step, &target, &request);
            };
            let later = later.filter(|later| later.rule.action == Action::Rewrite);
            let Some(later) = later else { return self.take(step, &target, &request) };
            let Some(next) = later.target(&target) else { return ELSEWHERE };
            (found, target) = (later, next);
        }
        Hop::End(Outcome::Loop, None)
    }

    fn take(&self, step: Step, url: &Url, request: &Request<'_>) -> Hop {
        match step {
            Step::Serve(file) => Hop::End(Outcome::File(file), None),
            Step::Redirect(next) => {
                let mut next = self.lookup.url(&next);
                next.set_query(url.query());
                Hop::Redirect(next)
            }
            Step::Miss(absence) => self.miss(url, request, absence),
        }
    }

    fn miss(&self, url: &Url, request: &Request<'_>, absence: Absence) -> Hop {
        if self.lookup.behaviour.dynamic_paths.iter().any(|path| url.path().starts_with(path)) {
            return ELSEWHERE;
        }
        let other_case = match absence {
            Absence::NoFile | Absence::NoIndex => self.lookup.other_case(request),
            Absence::DanglingSymlink | Absence::Unpublished(_) => None,
        };
        let reason = other_case.map_or_else(|| absence.reason(), MissReason::OtherCase);
        Hop::End(Outcome::Missing(Miss { path: request.path_with_slash(), reason }), None)
    }

    /// Goes on as if no rule matched, where matching took too long. A failure is then unverified.
    fn take_undecided(&self, step: Step, url: &Url, request: &Request<'_>) -> Hop {
        match self.take(step, url, request) {
            Hop::End(outcome, _) if outcome.is_failure() => {
                Hop::End(outcome, Some("a rule may answer, but matching the rules took too long"))
            }
            hop => hop,
        }
    }
}

const ELSEWHERE: Hop = Hop::End(Outcome::Elsewhere, None);
