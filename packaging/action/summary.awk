# Turns what `linkshift check --format github` printed into an indented Markdown code block.
# Variables: `annotation`, the pattern of one; `most` of them are shown; lines are cut at `width`.

function unescape(text) {
  gsub(/%0[AD]/, " ", text)
  gsub(/%3A/, ":", text)
  gsub(/%2C/, ",", text)
  gsub(/%25/, "%", text)
  return text
}

function property(head, name, before) {
  if (!match(head, "[ ,]" name "=[^,]*")) return ""
  return before substr(head, RSTART + length(name) + 2, RLENGTH - length(name) - 2)
}

function show(text) {
  print "    " substr(text, 1, width)
}

$0 !~ annotation {
  if (++others <= most) show($0)
  next
}

++annotations <= most {
  rest = substr($0, 3)
  head = substr(rest, 1, index(rest, "::") - 1)
  message = substr(rest, length(head) + 3)
  split(head, words, " ")
  place = property(head, "file", " ") property(head, "line", ":") property(head, "col", ":")
  show(unescape(words[1] place property(head, "title", " ") ": " message))
}

END {
  if (annotations > most || others > most) print "\nThis is cut short; the step's log has the rest."
}
