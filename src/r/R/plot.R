# Plots. The library lays them out as SVG, with one element on each line; this file draws those
# few kinds of element on R's graphics device.

plot.calibval_result <- function(x, y = x$plots[1], file = NULL, ...) {
  if (anyNA(y)) raise("this result has no plot; for a bootstrap, set curves = TRUE", "not_found")
  svg <- .Call(C_result_plot, result_document(x), y)
  if (is.null(file)) {
    draw_svg(svg)
  } else if (grepl("[.]svg$", file, ignore.case = TRUE)) {
    .Call(C_text_save, svg, file)
  } else {
    refuse_option("file must end in .svg; for another format, plot on a device such as pdf()")
  }
  invisible(svg)
}

matches <- function(pattern, text) regmatches(text, gregexpr(pattern, text))[[1]]

numbers_in <- function(text) as.double(matches("-?[0-9.]+(e[-+]?[0-9]+)?", text))

# The attributes of a line's first tag, over those that it inherits.
attributes_in <- function(line, inherited = list()) {
  pairs <- matches("[A-Za-z-]+=\"[^\"]*\"", sub(">.*", "", line))
  inherited[sub("=.*", "", pairs)] <- gsub("^[^\"]*\"|\"$", "", pairs)
  inherited
}

text_in <- function(line) {
  text <- gsub("<title>[^<]*</title>|<[^>]*>", "", line)
  signs <- c(lt = "<", gt = ">", quot = "\"", "#39" = "'", amp = "&")
  for (name in names(signs)) text <- gsub(paste0("&", name, ";"), signs[[name]], text, fixed = TRUE)
  # The fonts of pdf() lack the minus sign.
  gsub("\u2212", "-", text, fixed = TRUE)
}

# A path's points as a matrix, with a row of NA between its pieces.
points_of <- function(path) {
  at <- start <- c(0, 0)
  pieces <- lapply(matches("[MLmlhvaz][^MLmlhvaz]*", path), function(step) {
    command <- substr(step, 1, 1)
    given <- numbers_in(step)
    from <- at
    at <<- switch(command, M = , L = given, m = , l = at + given, h = at + c(given, 0),
                  v = at + c(0, given), a = at + given[6:7], z = start)
    if (command %in% c("M", "m")) start <<- at
    # Each arc is half of a round marker.
    turns <- seq(0, pi, length.out = 13)
    half <- function() outer(cos(turns), from - at) + outer(sin(turns), rev(from - at) * c(1, -1))
    switch(command, M = , m = rbind(NA, at), a = t(t(half()) + from + at) / 2, rbind(at))
  })
  do.call(rbind, c(list(c(NA, NA)), pieces))
}

draw_shape <- function(points, style, inches) {
  if (style$fill != "none") {
    colour <- grDevices::adjustcolor(style$fill, as.double(style[["fill-opacity"]]))
    graphics::polygon(points, col = colour, border = NA)
  }
  width <- as.double(style[["stroke-width"]])
  if (width == 0) return()
  # R's dashes are hexadecimal digits, in units of the line's width.
  dashes <- pmin(pmax(round(numbers_in(style[["stroke-dasharray"]]) / width), 1), 15)
  type <- if (length(dashes) > 0) paste(sprintf("%X", dashes), collapse = "") else "solid"
  graphics::lines(points, col = style[["stroke"]], lwd = 96 * inches * width, lty = type,
                  lend = "butt")
}

draw_text <- function(text, style, origin, inches) {
  turned <- !is.null(style$transform)
  at <- origin + if (turned) numbers_in(style$transform)[1:2] else as.double(style[c("x", "y")])
  size <- 72 * inches * as.double(style[["font-size"]]) / prod(unlist(graphics::par("ps", "cex")))
  graphics::text(at[1], at[2], text, cex = size, col = style$fill, srt = 90 * turned,
                 adj = c(switch(style[["text-anchor"]], start = 0, middle = 0.5, end = 1), 0),
                 font = if (is.null(style[["font-weight"]])) 1 else 2)
}

draw_svg <- function(svg) {
  lines <- strsplit(svg, "\n", fixed = TRUE)[[1]]
  page <- attributes_in(lines[1], list("fill-opacity" = "1", "stroke-width" = "0",
                                       "stroke-dasharray" = "", "text-anchor" = "start"))
  margins <- graphics::par(mar = rep(0, 4))
  on.exit(graphics::par(margins))
  graphics::plot.new()
  graphics::plot.window(c(0, as.double(page$width)), c(as.double(page$height), 0), asp = 1,
                        xaxs = "i", yaxs = "i")
  inches <- diff(graphics::grconvertX(0:1, "user", "inches"))
  origin <- c(0, 0)
  for (line in lines[-1]) {
    style <- attributes_in(line, c(page, x = "0", y = "0"))
    shape <- function(points) draw_shape(t(t(points) + origin), style, inches)
    box <- as.double(style[c("x", "y", "width", "height")])
    switch(
      sub("^<(/?[a-z]+).*", "\\1", line),
      g = origin <- numbers_in(style$transform),
      "/g" = origin <- c(0, 0),
      path = shape(points_of(style[["d"]])),
      rect = shape(cbind(box[1] + box[3] * c(0, 1, 1, 0, 0), box[2] + box[4] * c(0, 0, 1, 1, 0))),
      text = draw_text(text_in(line), style, origin, inches),
      title = , desc = , "/svg" = NULL,
      stop("this plot has an element that R cannot draw; save it with file = \"plot.svg\"")
    )
  }
}
