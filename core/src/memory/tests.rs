use super::*;
use crate::event::Entry;

const PERSON: Channel = Channel::Terminal;
const AGENT: Channel = Channel::NoTerminal;

/// A memory, and the log that it was folded from.
#[derive(Default)]
struct Machine {
    name: &'static str,
    memory: Memory,
    log: Vec<Entry>,
}

impl Machine {
    fn new(name: &'static str) -> Self {
        let mut machine = Self { name, ..Self::default() };
        machine.record([Repo { id: machine.next_id(), commits: vec!["root".into()], ..Repo::default() }.into()]);
        machine
    }

    fn next_id(&self) -> String {
        id_from(self.next_number())
    }

    fn next_number(&self) -> u128 {
        crate::text::digest(format!("{} {}", self.name, self.log.len()))
    }

    fn append(&mut self, entry: Entry) {
        let Entry { id, time_ms, event } = entry.clone();
        self.log.push(entry);
        self.memory.fold(&Recorded { seq: self.log.len() as u64, id, time_ms, stream: String::new(), event });
    }

    fn record(&mut self, events: impl IntoIterator<Item = Event>) {
        events.into_iter().for_each(|event| self.append(Entry { id: self.next_number(), time_ms: 5000, event }));
    }

    fn claim(&self, text: &str) -> Captured {
        let (conclusion, repo) = (self.next_id(), self.memory.repos[0].id.clone());
        Captured { conclusion, repo, branch: "fix".into(), text: text.into(), ..Captured::default() }
    }

    fn capture(&mut self, text: &str) -> (String, Outcome) {
        let (mut outcomes, events) = self.memory.capture(vec![self.claim(text)]);
        self.record(events);
        outcomes.remove(0)
    }

    fn revise(&mut self, id: &str, text: &str) -> String {
        let (id, _, events) = self.memory.revise(self.memory.find(id).unwrap(), self.claim(text)).unwrap();
        self.record(events);
        id
    }

    fn decide(&mut self, id: &str, decision: Decision, channel: Channel) -> Result<()> {
        let reviewed = self.memory.conclusions[self.memory.find(id)?].decide(decision, channel)?;
        self.record(reviewed.map(Event::from));
        Ok(())
    }

    fn served(&self, repo: Option<usize>, branch: &str) -> Vec<&str> {
        let text = |at: usize| self.memory.conclusions[at].now.text.as_str();
        self.memory.served_at(Viewpoint { repo, branch }).into_iter().map(text).collect()
    }

    fn long_term(&self) -> Vec<&str> {
        self.served(Some(0), "main")
    }

    /// Also checks that a second import adds nothing.
    fn import(&mut self, from: &Self) -> Tally {
        let entries = || from.log.iter().filter(|entry| entry.event.conclusion().is_some()).cloned().collect();
        let archive = || Archive { repos: from.memory.repos_to_export(Some(0)), entries: entries() };
        archive().check().unwrap();
        let (merged, tally) = self.memory.merge(archive(), None, |_, _| false, self.log.len() as i64);
        merged.into_iter().for_each(|entry| self.append(entry));
        assert_eq!(self.memory.merge(archive(), None, |_, _| false, 0).0, []);
        tally
    }
}

#[test]
fn acceptance_widens_a_conclusion_from_its_branch() {
    let mut machine = Machine::new("a");
    let id = machine.capture("claim").0;
    let reach = |machine: &Machine| {
        [(Some(0), "fix"), (Some(0), "main"), (None, "fix")].map(|(repo, branch)| machine.served(repo, branch).len())
    };
    assert_eq!(reach(&machine), [1, 0, 0]);
    for (decision, expected) in [
        (Decision::Accept, [1, 1, 0]),
        (Decision::Global, [1, 1, 1]),
        (Decision::Reject, [0, 0, 0]),
        (Decision::Undo, [1, 1, 1]),
    ] {
        machine.decide(&id, decision, PERSON).unwrap();
        assert_eq!(reach(&machine), expected, "{decision}");
    }
}

#[test]
fn only_a_person_overturns_a_person() {
    let mut machine = Machine::new("a");
    let (out, kept) = (machine.capture("wrong").0, machine.capture("right").0);
    machine.decide(&out, Decision::Reject, PERSON).unwrap();
    machine.decide(&kept, Decision::Accept, PERSON).unwrap();
    for decision in [Decision::Accept, Decision::Global, Decision::Retire, Decision::Undo] {
        assert!(machine.decide(&out, decision, AGENT).is_err(), "{decision}");
    }
    for decision in [Decision::Reject, Decision::Global, Decision::Undo] {
        assert!(machine.decide(&kept, decision, AGENT).is_err(), "{decision}");
    }
    assert!(machine.memory.conclusions[1].edit("changed", AGENT).is_err());
    assert_eq!(machine.capture("Wrong."), (out, Outcome::Rejected));

    machine.decide(&kept, Decision::Retire, AGENT).unwrap();
    assert!(machine.memory.conclusions[1].needs_confirming());
    machine.decide(&kept, Decision::Undo, AGENT).unwrap();
    assert_eq!((machine.long_term(), machine.memory.conclusions[1].needs_confirming()), (vec!["right"], false));
}

#[test]
fn one_wording_of_a_claim_is_served_at_a_time() {
    let mut machine = Machine::new("a");
    let ten = machine.capture("allows 10").0;
    machine.decide(&ten, Decision::Accept, PERSON).unwrap();
    let (twenty, thirty) = (machine.revise(&ten, "allows 20"), machine.revise(&ten, "allows 30"));
    assert_eq!((machine.revise(&ten, "Allows 20."), machine.long_term()), (twenty.clone(), vec!["allows 10"]));
    assert_eq!(machine.memory.forgotten_with(1), [1]);
    for (id, decision, expected) in [
        (&twenty, Decision::Accept, &["allows 20"][..]),
        (&thirty, Decision::Accept, &["allows 30"]),
        (&thirty, Decision::Undo, &["allows 20"]),
        (&twenty, Decision::Retire, &[]),
    ] {
        machine.decide(id, decision, PERSON).unwrap();
        assert_eq!(machine.long_term(), expected);
    }
    assert_eq!(machine.memory.forgotten_with(1), [0, 1, 2]);
}

#[test]
fn a_rename_takes_only_what_was_captured_before_it() {
    let mut machine = Machine::new("a");
    machine.capture("claim");
    let rename = |from: &str, to: &str, at_seconds| Rename { from: from.into(), to: to.into(), at_seconds };
    assert_eq!(machine.memory.follow(0, &[rename("fix", "old", 4)], i64::MAX), []);
    machine.record(machine.memory.follow(0, &[rename("fix", "next", 5), rename("next", "last", 6)], i64::MAX));
    assert_eq!(["fix", "next", "last"].map(|branch| machine.served(Some(0), branch).len()), [0, 0, 1]);
}

#[test]
fn decisions_travel_both_ways_and_a_conflict_goes_back_to_review() {
    let (mut ours, mut theirs) = (Machine::new("a"), Machine::new("b"));
    let [agreed, disputed, theirs_alone] = ["agreed", "disputed", "left"].map(|text| ours.capture(text).0);
    assert_eq!(theirs.import(&ours).added, 3);
    assert_eq!(theirs.memory.repos.len(), 1);
    [&agreed, &disputed].iter().for_each(|id| ours.decide(id, Decision::Accept, PERSON).unwrap());
    [&agreed, &theirs_alone].iter().for_each(|id| theirs.decide(id, Decision::Accept, PERSON).unwrap());
    theirs.decide(&disputed, Decision::Reject, PERSON).unwrap();

    assert_eq!((ours.import(&theirs).conflicts, ours.long_term()), (1, vec!["agreed", "left"]));
    assert_eq!(ours.memory.conclusions[1].now.conflict.as_deref(), Some("accepted here, but rejected in an import"));
    ours.decide(&disputed, Decision::Accept, PERSON).unwrap();
    assert_eq!((theirs.import(&ours).conflicts, theirs.long_term()), (0, vec!["agreed", "disputed", "left"]));
}

#[test]
fn the_same_words_from_two_machines_are_one_conclusion() {
    let (mut ours, mut theirs) = (Machine::new("a"), Machine::new("b"));
    let (rejected, _) = (ours.capture("wrong").0, ours.capture("allows 10"));
    ours.decide(&rejected, Decision::Reject, PERSON).unwrap();
    let (_, ten) = (theirs.capture("Wrong."), theirs.capture("Allows 10").0);
    theirs.decide(&ten, Decision::Accept, PERSON).unwrap();
    assert_eq!((ours.import(&theirs).added, ours.served(Some(0), "fix")), (0, vec!["allows 10"]));

    let twenty = theirs.revise(&ten, "allows 20");
    theirs.decide(&twenty, Decision::Accept, PERSON).unwrap();
    assert_eq!((ours.import(&theirs).added, ours.long_term()), (1, vec!["allows 20"]));
    assert_eq!((theirs.import(&ours).added, theirs.served(Some(0), "fix")), (0, vec!["allows 20"]));
}

#[test]
fn an_archive_cannot_cite_outside_the_repo_or_carry_other_events() {
    let machine = Machine::new("a");
    let citing = |path: &str| Captured {
        files: vec![Citation { path: path.into(), ..Citation::default() }],
        ..machine.claim("x")
    };
    let check = |event: Event| {
        Archive { repos: machine.memory.repos.clone(), entries: vec![Entry { id: 1, time_ms: 0, event }] }.check()
    };
    assert_eq!(check(citing("src/a.rs").into()), Ok(()));
    for path in ["../a", "/etc/hosts", ".git/config"] {
        assert!(check(citing(path).into()).is_err(), "{path}");
    }
    assert!(check(machine.memory.forget(&[]).into()).is_err());
}

#[test]
fn a_remote_has_one_name_in_every_protocol() {
    for address in [
        "git@example.test:Team/app.git",
        "https://user:pw@example.test/team/app/",
        "ssh://git@example.test:22/team/app",
    ] {
        assert_eq!(remote_name(address).as_deref(), Some("example.test/team/app"));
    }
    assert_eq!(["../app", "/srv/a:b", "file:///srv/app"].map(remote_name), [None, None, None]);
}
