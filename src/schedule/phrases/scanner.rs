//! Reads words and numbers off the front of a text, in English and Chinese. What fails to match consumes nothing.

#[derive(Clone, Copy)]
pub struct Scanner<'a>(pub &'a str);

impl Scanner<'_> {
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        read(&mut ahead).inspect(|_| *self = ahead)
    }

    /// One of `words`, which are separated by `|`. The longest wins, and a Latin one must be a whole word.
    pub fn word(&mut self, words: &str) -> Option<()> {
        self.among(&[(words, ())])
    }

    pub fn among<T: Copy>(&mut self, meanings: &[(&str, T)]) -> Option<T> {
        let (text, is_latin) = (self.0.trim_start(), |each: char| each.is_ascii_alphabetic());
        let starts = |word: &str| {
            let parts = text.split_at_checked(word.len());
            parts.is_some_and(|(start, rest)| {
                start.eq_ignore_ascii_case(word) && !(word.ends_with(is_latin) && rest.starts_with(is_latin))
            })
        };
        let words = meanings.iter().flat_map(|(words, meaning)| words.split('|').map(move |word| (word, *meaning)));
        let (word, meaning) = words.filter(|(word, _)| starts(word)).max_by_key(|(word, _)| word.len())?;
        self.0 = &text[word.len()..];
        Some(meaning)
    }

    pub fn is_at_ascii(&self) -> bool {
        self.0.trim_start().starts_with(|next: char| next.is_ascii())
    }

    /// One or more, with "and" or a comma between them.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let first = self.attempt(&mut item)?;
        let further = std::iter::from_fn(|| {
            self.attempt(|scanner| scanner.word(", and|,|、|and|和").and_then(|()| item(scanner)))
        });
        Some([first].into_iter().chain(further).collect())
    }

    pub fn digits(&mut self) -> Option<i64> {
        let text = self.0.trim_start();
        let (digits, rest) = text.split_at(text.find(|each: char| !each.is_ascii_digit()).unwrap_or(text.len()));
        digits.parse::<u32>().ok().inspect(|_| self.0 = rest).map(i64::from)
    }

    /// In English, up to 59.
    pub fn in_words(&mut self) -> Option<i64> {
        const SMALL: [&str; 15] = [
            "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
            "thirteen", "fourteen", "fifteen",
        ];
        let small =
            |scanner: &mut Self| (1..).zip(SMALL).find_map(|(number, word)| scanner.word(word).map(|()| number));
        let Some(tens) = self.among(&[("twenty", 20), ("thirty", 30), ("forty", 40), ("fifty", 50)]) else {
            return small(self);
        };
        let ones = |scanner: &mut Self| {
            scanner.word("-");
            small(scanner)
        };
        Some(tens + self.attempt(ones).unwrap_or(0))
    }

    /// In digits, or in Chinese up to 99.
    pub fn number(&mut self) -> Option<i64> {
        const DIGITS: [(&str, i64); 9] =
            [("一", 1), ("二|两", 2), ("三", 3), ("四", 4), ("五", 5), ("六", 6), ("七", 7), ("八", 8), ("九", 9)];
        self.digits().or_else(|| {
            let (zero, first) = (self.word("零"), self.among(&DIGITS));
            match self.word("十") {
                Some(()) => Some(first.unwrap_or(1) * 10 + self.among(&DIGITS).unwrap_or(0)),
                None => first.or(zero.map(|()| 0)),
            }
        })
    }
}
