//! The links of style sheets and of CSS in attributes.

mod prefilter;

use cssparser::{ParseError, Parser, Token};

use self::prefilter::skip_rules;
use super::collector::Collector;
use super::link::{Holder, Purpose};
use super::syntax::Layer;
use super::unescape::Piece;
use crate::limits::{CSS_DEPTH, Limit};
use crate::shortcuts::Shortcut;

/// The functions whose strings are URLs.
const URL_FUNCTIONS: &[&str] = &["url", "src", "image", "image-set", "-webkit-image-set"];

/// Reads a style sheet. `holder` is the element that it stands in, if any.
pub(super) fn sheet(out: &mut Collector<'_>, holder: Option<&'static Holder>) {
    read(out, holder, |reader, parser| reader.sheet(parser));
}

/// Reads declarations, or the value of one.
pub(super) fn declarations(out: &mut Collector<'_>, holder: &'static Holder) {
    if !may_call_url_function(out.text.as_bytes()) && Shortcut::CssWithoutFunctions.take() {
        return;
    }
    read(out, Some(holder), |reader, parser| reader.block(parser, Purpose::Media, Strings::Text));
}

/// Highlighted code has `color: rgb(…)` on every word. An escape could spell any name.
fn may_call_url_function(css: &[u8]) -> bool {
    let is_called_at = |at: usize, name: &str| {
        at.checked_sub(name.len())
            .is_some_and(|start| css[start..at].eq_ignore_ascii_case(name.as_bytes()))
    };
    memchr::memchr2_iter(b'(', b'\\', css)
        .any(|at| css[at] == b'\\' || URL_FUNCTIONS.iter().any(|name| is_called_at(at, name)))
}

type Parsed = Result<(), ParseError<()>>;

fn read<'a>(
    out: &mut Collector<'a>,
    holder: Option<&'static Holder>,
    start: impl FnOnce(&mut Reader<'_, 'a>, &mut Parser<'a>) -> Parsed,
) {
    let mut parser = new_parser(out.text);
    // Every block is read to its end, so nothing but depth can fail.
    if start(&mut Reader { out, holder, start: 0 }, &mut parser).is_err() {
        out.refuse(Limit::CssDepth);
    }
}

fn new_parser(text: &str) -> Parser<'_> {
    let mut parser = Parser::new(text);
    parser.set_nested_block_limit(CSS_DEPTH);
    parser
}

/// What the strings directly inside a block are.
#[derive(Clone, Copy, PartialEq)]
enum Strings {
    Text,
    Urls,
}

struct Reader<'c, 'a> {
    out: &'c mut Collector<'a>,
    holder: Option<&'static Holder>,
    /// Where the parser's input starts in the text.
    start: usize,
}

impl<'a> Reader<'_, 'a> {
    fn sheet(&mut self, parser: &mut Parser<'a>) -> Parsed {
        let mut takes_imports = true;
        let mut searched = 0;
        while let Some((_, token)) = next(parser) {
            let has_block = match token {
                Token::CDO | Token::CDC => false,
                Token::AtKeyword(name) => {
                    if takes_imports && name.eq_ignore_ascii_case("import") {
                        self.import(parser)?;
                    }
                    takes_imports &= !name.eq_ignore_ascii_case("namespace");
                    self.at_rule(parser, &name, Purpose::Media)?
                }
                mut token => {
                    while token != Token::CurlyBracketBlock {
                        let Some((_, following)) = next(parser) else { return Ok(()) };
                        token = following;
                    }
                    self.nested(parser, Purpose::Media, Strings::Text)?;
                    true
                }
            };
            takes_imports &= !has_block;
            let at = self.start + parser.position().byte_index();
            if !takes_imports && at > searched && Shortcut::CssRules.is_on() {
                let skip = skip_rules(self.out.text.as_bytes(), at, URL_FUNCTIONS);
                searched = skip.stop;
                if skip.end > at {
                    Shortcut::CssRules.fire();
                    self.start = skip.end;
                    *parser = new_parser(&self.out.text[skip.end..]);
                }
            }
        }
        Ok(())
    }

    fn import(&mut self, parser: &mut Parser<'a>) -> Parsed {
        let before = parser.state();
        match next(parser) {
            Some((start, Token::UnquotedUrl(_))) => self.url(parser, start, Purpose::Stylesheet),
            Some((start, Token::QuotedString(_))) => {
                self.string(parser, start, Purpose::Stylesheet);
            }
            Some((_, Token::Function(name))) if name.eq_ignore_ascii_case("url") => {
                self.nested(parser, Purpose::Stylesheet, Strings::Urls)?;
            }
            _ => parser.reset(&before),
        }
        Ok(())
    }

    /// Skips the prelude, where no URL is fetched, and says whether a block followed.
    fn at_rule(
        &mut self,
        parser: &mut Parser<'a>,
        name: &str,
        purpose: Purpose,
    ) -> Result<bool, ParseError<()>> {
        loop {
            match next(parser) {
                None | Some((_, Token::Semicolon)) => return Ok(false),
                Some((_, Token::CurlyBracketBlock)) => break,
                Some(_) => {}
            }
        }
        let purpose = if name.eq_ignore_ascii_case("font-face") { Purpose::Font } else { purpose };
        self.nested(parser, purpose, Strings::Text).map(|()| true)
    }

    fn nested(&mut self, parser: &mut Parser<'a>, purpose: Purpose, strings: Strings) -> Parsed {
        parser.parse_nested_block(|parser| self.block(parser, purpose, strings))
    }

    fn block(&mut self, parser: &mut Parser<'a>, outer: Purpose, strings: Strings) -> Parsed {
        let (mut starts_statement, mut purpose) = (true, outer);
        while let Some((start, token)) = next(parser) {
            if starts_statement {
                let is_custom = matches!(&token, Token::Ident(name) if name.starts_with("--"));
                purpose = if is_custom { Purpose::Variable } else { outer };
            }
            let mut ends_statement = matches!(token, Token::Semicolon | Token::CurlyBracketBlock);
            match token {
                // The parser goes on to the block's end in any case, but nothing more is kept.
                _ if self.out.is_refused() => {}
                Token::UnquotedUrl(_) => self.url(parser, start, purpose),
                Token::QuotedString(_) if strings == Strings::Urls => {
                    self.string(parser, start, purpose);
                }
                Token::AtKeyword(name) if starts_statement => {
                    self.at_rule(parser, &name, purpose)?;
                    ends_statement = true;
                }
                Token::Function(name) => {
                    let takes_urls = URL_FUNCTIONS.iter().any(|it| name.eq_ignore_ascii_case(it));
                    let strings = if takes_urls { Strings::Urls } else { Strings::Text };
                    self.nested(parser, purpose, strings)?;
                }
                Token::CurlyBracketBlock | Token::ParenthesisBlock | Token::SquareBracketBlock => {
                    self.nested(parser, purpose, Strings::Text)?;
                }
                _ => {}
            }
            starts_statement = ends_statement;
        }
        Ok(())
    }

    fn url(&mut self, parser: &Parser<'a>, start: usize, purpose: Purpose) {
        let token = &self.out.text[self.start..][start..parser.position().byte_index()];
        let content = token.split_once('(').map_or(token, |(_, content)| content);
        self.link(unclosed(content, ')'), Layer::CssUrl, purpose);
    }

    fn string(&mut self, parser: &Parser<'a>, start: usize, purpose: Purpose) {
        let token = &self.out.text[self.start..][start..parser.position().byte_index()];
        let quote = char::from(token.as_bytes()[0]);
        self.link(unclosed(&token[1..], quote), Layer::CssString, purpose);
    }

    fn link(&mut self, content: &str, layer: Layer, purpose: Purpose) {
        let holder = self.holder.unwrap_or(match purpose {
            Purpose::Stylesheet => &const { Holder::element("@import") },
            Purpose::Font => &const { Holder::element("@font-face") },
            _ => &const { Holder::element("url()") },
        });
        let link = self.out.link(&[Piece::new(self.out.range_of(content), layer)], purpose, holder);
        // `url(#x)` names an element of whichever document is being styled.
        if !link.text.is_empty() && !link.text.starts_with('#') {
            self.out.push(link);
        }
    }
}

/// The next token that is not whitespace or a comment, and its offset.
fn next<'a>(parser: &mut Parser<'a>) -> Option<(usize, Token<'a>)> {
    parser.skip_whitespace();
    let start = parser.position().byte_index();
    Some((start, parser.next().ok()?.clone()))
}

/// Drops a token's closing character, which the end of input may have stood in for.
fn unclosed(token: &str, closer: char) -> &str {
    let is_unescaped = |before: &&str| {
        before.bytes().rev().take_while(|&byte| byte == b'\\').count().is_multiple_of(2)
    };
    token.strip_suffix(closer).filter(is_unescaped).unwrap_or(token)
}
