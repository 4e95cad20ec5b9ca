#include "report/plot/canvas.h"

#include <math.h>

#include "report/characters.h"
#include "report/wording.h"

#define SAMPLE_WIDTH 30.0
#define BOLD_WIDTH 1.14

cv_pen cv_series_pen(int32_t series)
{
    /* Okabe and Ito's colours, which the colour-blind tell apart. */
    static const cv_pen pens[CV_PEN_COUNT] = {
        {"#0072b2", NULL, 2, CV_CIRCLE},      {"#d55e00", "7 3", 2, CV_SQUARE},
        {"#009e73", "2 2.5", 2, CV_TRIANGLE}, {"#000000", "9 3 2 3", 2, CV_DIAMOND},
        {"#cc79a7", "14 4", 2, CV_WEDGE},     {"#e69f00", "7 2 2 2 2 2", 2, CV_CROSS}};
    return pens[series % CV_PEN_COUNT];
}

/* In units of the font's size, from DejaVu Sans, the widest of the usual fallbacks. */
static double character_width(cv_character character)
{
    uint32_t code = character.code;
    if (code < 0x80) {
        return strchr(" ',.:;Iijl|/", (int)code) ? 0.33
               : strchr("!()-[]frt", (int)code)  ? 0.41
               : strchr("%@MWmw", (int)code)     ? 1.0
               : strchr("#&+<=>^~", (int)code)   ? 0.84
               : code >= 'A' && code <= 'Z'      ? 0.77
                                                 : 0.63;
    }
    return character.columns == 0            ? 0
           : code >= 0x2190 && code < 0x2c00 ? 1.25
           : code >= 0x1f000                 ? 1.25
           : code < 0x250                    ? 0.8
                                             : 1.0;
}

double cv_text_width(const char *text)
{
    double width = 0;
    while (*text) {
        width += character_width(cv_character_next(&text));
    }
    return CV_FONT * width;
}

/* Keeps both ends, since names that are long tend to differ at one of them. */
static void add_shortened(cv_buffer *out, const char *text, double width, double room)
{
    double kept = (room - CV_FONT) / 2;
    bool marked = false;
    for (double at = 0; *text;) {
        cv_character character = cv_character_next(&text);
        double next = at + CV_FONT * character_width(character);
        if (next <= kept || at >= width - kept) {
            cv_buffer_add_escaped(out, character.bytes);
        } else if (!marked) {
            cv_buffer_add(out, "…");
            marked = true;
        }
        at = next;
    }
}

void cv_draw_text(cv_canvas *canvas, double x, double y, const char *text, unsigned style,
                  double room)
{
    cv_buffer *out = &canvas->out;
    if (!*text) {
        return;
    }
    double baseline = 0.35 * CV_FONT;
    if (style & CV_UPWARDS) {
        cv_buffer_format(out, "<text transform=\"translate(%.1f %.1f) rotate(-90)\"", x + baseline,
                         y);
    } else {
        cv_buffer_format(out, "<text x=\"%.1f\" y=\"%.1f\"", x, y + baseline);
    }
    cv_buffer_format(out, "%s%s%s>",
                     style & CV_MIDDLE ? " text-anchor=\"middle\""
                     : style & CV_END  ? " text-anchor=\"end\""
                                       : "",
                     style & CV_BOLD ? " font-weight=\"bold\"" : "",
                     style & CV_MUTED ? " fill=\"#555555\"" : "");
    double width = cv_text_width(text);
    room /= style & CV_BOLD ? BOLD_WIDTH : 1;
    if (width <= room + 0.01) {
        cv_buffer_add_escaped(out, text);
    } else {
        cv_buffer_add(out, "<title>");
        cv_buffer_add_escaped(out, text);
        cv_buffer_add(out, "</title>");
        add_shortened(out, text, width, room);
    }
    cv_buffer_add(out, "</text>\n");
}

void cv_path_begin(cv_canvas *canvas)
{
    cv_buffer_add(&canvas->out, "<path d=\"");
}

void cv_path_add(cv_canvas *canvas, char command, double x, double y)
{
    cv_buffer_format(&canvas->out, "%c%.1f %.1f", command, x, y);
}

void cv_path_stroke(cv_canvas *canvas, cv_pen pen)
{
    cv_buffer_format(&canvas->out, "\" fill=\"none\" stroke=\"%s\" stroke-width=\"%g\"", pen.colour,
                     pen.width);
    if (pen.dashes) {
        cv_buffer_format(&canvas->out, " stroke-dasharray=\"%s\"", pen.dashes);
    }
    cv_buffer_add(&canvas->out, "/>\n");
}

void cv_path_fill(cv_canvas *canvas, cv_pen pen)
{
    cv_buffer_format(&canvas->out, "\" fill=\"%s\" fill-opacity=\"%g\"/>\n", pen.colour, pen.shade);
}

void cv_draw_line(cv_canvas *canvas, double x0, double y0, double x1, double y1, cv_pen pen)
{
    cv_path_begin(canvas);
    cv_path_add(canvas, 'M', x0, y0);
    cv_path_add(canvas, 'L', x1, y1);
    cv_path_stroke(canvas, pen);
}

void cv_draw_box(cv_canvas *canvas, double x0, double y0, double x1, double y1, cv_pen pen)
{
    cv_buffer_format(&canvas->out,
                     "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"%s\" "
                     "fill-opacity=\"%g\" stroke=\"%s\" stroke-width=\"%g\"/>\n",
                     fmin(x0, x1), fmin(y0, y1), fabs(x1 - x0), fabs(y1 - y0), pen.colour,
                     pen.shade, pen.colour, pen.width);
}

void cv_draw_marker(cv_canvas *canvas, double x, double y, cv_pen pen)
{
    static const char *const shapes[] = {"",
                                         "m-3.2 0a3.2 3.2 0 1 0 6.4 0a3.2 3.2 0 1 0-6.4 0z",
                                         "m-2.8-2.8h5.6v5.6h-5.6z",
                                         "m0-3.9l3.5 6.2h-7z",
                                         "m0-4l4 4l-4 4l-4-4z",
                                         "m0 3.9l3.5-6.2h-7z",
                                         "m-3-3l6 6m0-6l-6 6"};
    if (pen.marker != CV_NO_MARKER) {
        cv_path_begin(canvas);
        cv_path_add(canvas, 'M', x, y);
        cv_buffer_format(&canvas->out, "%s\" fill=\"%s\" stroke=\"%s\" stroke-width=\"1.4\"/>\n",
                         shapes[pen.marker], pen.hollow ? "#ffffff" : pen.colour, pen.colour);
    }
}

void cv_draw_sample(cv_canvas *canvas, double x, double y, cv_pen pen)
{
    double half = SAMPLE_WIDTH / 2;
    if (pen.shade > 0) {
        cv_draw_box(canvas, x - half, y - 5, x + half, y + 5,
                    (cv_pen){pen.colour, .shade = pen.shade});
    }
    if (pen.width > 0) {
        cv_draw_line(canvas, x - half, y, x + half, y, pen);
    }
    cv_draw_marker(canvas, x, y, pen);
}

void cv_add_key(cv_canvas *canvas, cv_pen pen, const char *label)
{
    double width = SAMPLE_WIDTH + 6 + cv_text_width(label);
    double x = canvas->key_end + 8;
    if (canvas->key_end == 0 || x + width > canvas->width - CV_MARGIN) {
        x = CV_MARGIN;
        canvas->bottom += CV_LINE;
    }
    double y = canvas->bottom - CV_LINE / 2;
    cv_draw_sample(canvas, x + SAMPLE_WIDTH / 2, y, pen);
    cv_draw_text(canvas, x + SAMPLE_WIDTH + 6, y, label, CV_START,
                 canvas->width - CV_MARGIN - x - SAMPLE_WIDTH - 6);
    canvas->key_end = x + width;
}

void cv_add_line(cv_canvas *canvas, double x, const char *text, unsigned style)
{
    double room = style & CV_MIDDLE ? 2 * fmin(x - CV_MARGIN, canvas->width - CV_MARGIN - x)
                                    : canvas->width - CV_MARGIN - x;
    if (*text) {
        cv_draw_text(canvas, x, canvas->bottom + CV_LINE / 2, text, style, room);
        canvas->bottom += CV_LINE;
    }
    canvas->key_end = 0;
}

bool cv_figure_begin(cv_canvas *canvas, double width, const char *title, const char *subtitle,
                     const char *description)
{
    if (canvas->count == CV_MOST_FIGURES) {
        canvas->omitted++;
        return false;
    }
    canvas->figures[canvas->count] =
        (cv_figure){.title = cv_join(canvas->scratch, title, ": ", subtitle),
                    .description = description,
                    .width = width,
                    .start = canvas->out.length};
    canvas->width = width;
    canvas->bottom = CV_MARGIN / 2;
    cv_add_line(canvas, CV_MARGIN, title, CV_BOLD);
    cv_add_line(canvas, CV_MARGIN, subtitle, CV_MUTED);
    return true;
}

void cv_figure_end(cv_canvas *canvas)
{
    cv_figure *figure = &canvas->figures[canvas->count++];
    figure->height = ceil(canvas->bottom + CV_MARGIN);
    figure->end = canvas->out.length;
}

static double row_height(const cv_figure *figures, int32_t count)
{
    double height = 0;
    for (int32_t i = 0; i < count; i++) {
        height = fmax(height, figures[i].height);
    }
    return height;
}

void cv_figures_write(const cv_canvas *canvas, int32_t first, int32_t count, cv_buffer *out)
{
    const cv_figure *figures = canvas->figures + first;
    int32_t across = figures[0].width > CV_FIGURE_WIDTH || count == 1 ? 1 : 2;
    bool cut = canvas->omitted > 0 && first + count == canvas->count;
    double width = across * figures[0].width;
    double height = cut ? CV_LINE + CV_MARGIN : 0;
    for (int32_t i = 0; i < count; i += across) {
        height += row_height(figures + i, CV_MIN(across, count - i));
    }
    cv_buffer_format(out,
                     "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%g\" height=\"%g\" "
                     "viewBox=\"0 0 %g %g\" role=\"img\" font-size=\"%g\" "
                     "font-family=\"Helvetica, Arial, 'Liberation Sans', sans-serif\" "
                     "fill=\"" CV_INK "\" stroke-linejoin=\"round\">\n<title>",
                     width, height, width, height, CV_FONT);
    cv_buffer_add_escaped(out, figures[0].title);
    cv_buffer_add(out, count > 1 ? ", and more" : "");
    cv_buffer_add(out, "</title>\n<desc>");
    cv_buffer_add_escaped(out, figures[0].description);
    cv_buffer_format(out, "</desc>\n<rect width=\"%g\" height=\"%g\" fill=\"#ffffff\"/>\n", width,
                     height);
    out->failed |= canvas->out.failed;
    double top = 0;
    for (int32_t i = 0; i < count && !out->failed; i++) {
        cv_buffer_format(out, "<g transform=\"translate(%g %g)\">\n",
                         (i % across) * figures[0].width, top);
        cv_buffer_add_bytes(out, canvas->out.text + figures[i].start,
                            figures[i].end - figures[i].start);
        cv_buffer_add(out, "</g>\n");
        if (i % across == across - 1 || i == count - 1) {
            top += row_height(figures + i - i % across, i % across + 1);
        }
    }
    if (cut) {
        cv_buffer_format(
            out, "<text x=\"%g\" y=\"%g\">Panels not drawn, for lack of room: %lld</text>\n",
            CV_MARGIN, top + CV_LINE, (long long)canvas->omitted);
    }
    cv_buffer_add(out, "</svg>\n");
}
