/* Drawing in SVG's own units, from the top left. A plot is one or more figures, each with a title
 * above it and a key beneath. Nothing here uses an id or a style sheet, so figures can share a
 * page. A failed allocation sticks to the scratch or the buffer. */
#ifndef CV_REPORT_PLOT_CANVAS_H
#define CV_REPORT_PLOT_CANVAS_H

#include "report/rows.h"

enum { CV_MOST_FIGURES = 36, CV_PEN_COUNT = 6 };

#define CV_FONT 13.0
#define CV_LINE 18.0 /* from one line of text to the next */
#define CV_MARGIN 10.0
#define CV_FIGURE_WIDTH 480.0

#define CV_INK "#1a1a1a"
#define CV_GREY "#6b6b6b"
#define CV_FAINT "#e8e8e8"

typedef enum cv_marker {
    CV_NO_MARKER,
    CV_CIRCLE,
    CV_SQUARE,
    CV_TRIANGLE,
    CV_DIAMOND,
    CV_WEDGE,
    CV_CROSS
} cv_marker;

typedef struct cv_pen {
    const char *colour;
    const char *dashes; /* NULL for a solid line */
    double width;       /* 0 for no line */
    cv_marker marker;
    bool hollow;
    double shade; /* the opacity of a band or a bar; 0 for none */
} cv_pen;

/* The pen of a series. Each differs from the others in dashes and marker, as well as in colour. */
cv_pen cv_series_pen(int32_t series);

typedef struct cv_figure {
    const char *title;
    const char *description;
    double width;
    double height;
    size_t start; /* of its elements in the canvas's buffer */
    size_t end;
} cv_figure;

typedef struct cv_canvas {
    cv_scratch *scratch;
    const calibval_result *result;
    cv_buffer out;
    cv_figure figures[CV_MOST_FIGURES];
    int32_t count;
    int64_t omitted; /* figures that there was no room for */
    double width;    /* of the open figure */
    double bottom;   /* of what it holds so far */
    double key_end;  /* of the key's last line, or 0 */
} cv_canvas;

/* False, and nothing may be drawn, if the plot has all the figures that it can take. */
bool cv_figure_begin(cv_canvas *canvas, double width, const char *title, const char *subtitle,
                     const char *description);
void cv_figure_end(cv_canvas *canvas);

/* One svg element with `count` figures, in a grid. */
void cv_figures_write(const cv_canvas *canvas, int32_t first, int32_t count, cv_buffer *out);

typedef enum cv_text_style {
    CV_START = 0,
    CV_MIDDLE = 1,
    CV_END = 2,
    CV_BOLD = 4,
    CV_MUTED = 8,
    CV_UPWARDS = 16
} cv_text_style;

/* No less than the width in any common sans-serif font. */
double cv_text_width(const char *text);

/* Draws text whose middle height is `y`. If it is wider than `room` its middle is left out, and
 * the whole becomes its tooltip. */
void cv_draw_text(cv_canvas *canvas, double x, double y, const char *text, unsigned style,
                  double room);

void cv_draw_line(cv_canvas *canvas, double x0, double y0, double x1, double y1, cv_pen pen);
void cv_draw_box(cv_canvas *canvas, double x0, double y0, double x1, double y1, cv_pen pen);
void cv_draw_marker(cv_canvas *canvas, double x, double y, cv_pen pen);

/* A path: begin, add points by the commands M and L, and end as an outline or an area. */
void cv_path_begin(cv_canvas *canvas);
void cv_path_add(cv_canvas *canvas, char command, double x, double y);
void cv_path_stroke(cv_canvas *canvas, cv_pen pen);
void cv_path_fill(cv_canvas *canvas, cv_pen pen);

/* A sample of the pen that is centred on (x, y). */
void cv_draw_sample(cv_canvas *canvas, double x, double y, cv_pen pen);

/* These add to the foot of the figure: an entry of the key, and a line of text. */
void cv_add_key(cv_canvas *canvas, cv_pen pen, const char *label);
void cv_add_line(cv_canvas *canvas, double x, const char *text, unsigned style);

#endif
