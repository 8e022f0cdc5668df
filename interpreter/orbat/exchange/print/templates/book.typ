// The army book. It follows parts.typ.

#let changed = text.with(fill: colours.illegal)
#let mark = changed(sym.diamond.filled)
#let dots = box(width: 1fr, inset: (x: 1mm), soft(repeat(gap: 1.5pt)[.]))

#let stated(line) = {
  if line.changed [#mark ]
  if line.name != "" [#strong(line.name + ":") ]
  line.text
}

#let listed(lines) = for line in lines {
  block(par(hanging-indent: 1em, stated(line)))
  if line.say != "" { pad(left: 1em, note(line.say)) }
}

#let rules(lines) = table(
  columns: (3fr, 2fr), inset: (x, _) => (left: x * 6mm, right: 0pt, y: 1.5mm), stroke: (_, y) => if y > 0 { (top: hairline) },
  ..lines.map(line => if line.say == "" { table.cell(colspan: 2, stated(line)) } else {
    (stated(line), note(line.say))
  }).flatten(),
)

#let by-topic(lines) = grid(
  columns: (24mm, 1fr), row-gutter: 0.62em,
  ..lines.enumerate().map(((place, line)) => (
    if place == 0 or lines.at(place - 1).topic != line.topic { text(accent, smallcaps(line.topic)) } else { [] },
    listed((if line.name == line.topic { line + (name: "") } else { line },)),
  )).flatten(),
)

#let details(entry, lay-out: listed) = {
  tables(entry.profile)
  if entry.lines.len() > 0 { lay-out(entry.lines) }
  entry.profile.remarks.map(named).join()
  entry.notes.map(note).join()
  for change in entry.changes { block(changed(small[#mark #change])) }
  for inner in entry.inner {
    block(above: if inner.brief { 0.6em } else { 2.8mm }, inset: (left: 3mm, y: 0.3mm), stroke: (left: 1.2pt + hairline.paint), {
      set text(size: 9pt)
      if inner.brief {
        block(par(hanging-indent: 1em)[#strong(inner.name + ":") #{ set strong(delta: 0); inner.lines.map(stated).join(" ") }])
      } else {
        block(sticky: true, strong(inner.name))
        details(inner)
      }
    })
  }
}

#let priced(entry, name, price) = {
  name
  if entry.changes.len() > 0 [ #mark]
  if entry.aka != "" { soft(small(emph(" (or " + entry.aka + ")"))) }
  if entry.price != "" { dots + box(price) }
}

#let titled(section) = if section.title != "" {
  block(above: 4.5mm, below: 2mm, sticky: true,
    [#text(11.5pt, accent, strong(section.title)) #box(soft(small(emph(section.subtitle))))])
}

// As blocks, between which a column may end. A short list is one block.
#let price-list(section) = {
  let blocks = section.items.enumerate().map(((place, item)) => {
    if place == 0 {
      titled(section)
      if section.lines.len() > 0 { block(sticky: true, below: 2mm, text(9pt, grey, listed(section.lines))) }
    }
    together({
      priced(item, item.name, item.price)
      let more = details(item)
      if more != none { block(above: 0.5em, inset: (left: 3mm, bottom: 0.6mm), soft(small(more))) }
    })
  })
  if blocks.len() <= 8 { (blocks.join(),) } else { blocks }
}

#let full(entry) = block(above: 5mm, together({
  show heading: it => box(text(12pt, it.body))
  block(sticky: true, priced(entry, heading(level: 2, entry.name), strong(entry.price)))
  if entry.kinds != "" { block(soft(small(entry.kinds))) }
  details(entry, lay-out: by-topic)
}))

#show regex("\\([0-9.]+ pts?\\)"): box
#set page(margin: (x: 20mm, top: 18mm, bottom: 22mm))
#show heading.where(level: 1): it => block(
  width: 100%, above: 9mm, below: 3mm, inset: (bottom: 2mm), stroke: (bottom: 1.2pt + accent), sticky: true,
  text(13pt, accent, tracking: 0.1em, upper(it.body)),
)

#v(14mm)
#block(width: 100%, inset: (y: 14mm), stroke: (y: 2.5pt + accent), align(center, {
  block(below: 7mm, soft(size: 11pt, tracking: 0.3em)[ARMY LIST])
  block(text(if data.title.clusters().len() > 20 { 28pt } else { 44pt }, accent, strong(data.title)))
  if data.variants.len() > 0 {
    block(above: 8mm, below: 3mm, text(15pt, "with " + data.variants.join(", ")))
    changed[#mark marks what the house rules change.]
  }
}))
#pad(x: 18mm, y: 5mm, for each in data.notes { par(justify: true, spacing: 1.1em, each) })
#heading(outlined: false)[Contents]
#context two-columns(query(heading.where(outlined: true)).map(each => {
  let row(body) = link(each.location(), body + dots + str(each.location().page()))
  if each.level == 1 { block(above: 2.8mm, row(strong(each.body))) } else {
    block(above: 1.6mm, inset: (left: 4mm), small(row(each.body)))
  }
}))
#pagebreak()
#for chapter in data.chapters {
  heading(chapter.title)
  if chapter.sections.first().items.len() > 0 {
    two-columns(chapter.sections.map(price-list).flatten())
  } else if chapter.sections.first().texts.len() > 0 {
    two-columns(chapter.sections.first().texts.map(each => block(below: 1em, named(each))))
  } else {
    for section in chapter.sections {
      titled(section)
      if section.lines.len() > 0 { rules(section.lines) }
      section.entries.map(full).join()
    }
  }
}
