//! Line charts, two to a row, as SVG.

use std::ops::Range;

use plotters::coord::Shift;
use plotters::coord::ranged1d::{AsRangedCoord, ValueFormatter};
use plotters::prelude::*;

use super::{PendingFile, WriteError};
use crate::units::brief;

const CHART_SIZE: (u32, u32) = (560, 350);
const TITLE_HEIGHT: u32 = 40;
const LEGEND_ROW_HEIGHT: u32 = 20;
const FONT: &str = "sans-serif";

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

pub struct Series {
    pub label: String,
    pub colour: [u8; 3],
    pub points: Vec<(f64, f64)>,
    /// Drawn as far as it fits, but given no say in the axes, as for a run that blew up.
    pub is_wild: bool,
}

pub struct Chart {
    pub x_label: &'static str,
    pub y_label: &'static str,
    /// Both axes logarithmic, and each point marked.
    pub is_log: bool,
    pub series: Vec<Series>,
}

impl Series {
    pub fn line(label: &str, colour: [u8; 3], points: impl Iterator<Item = (f64, f64)>) -> Self {
        Self { label: label.into(), colour, points: points.collect(), is_wild: false }
    }
}

impl Chart {
    pub fn over_time(y_label: &'static str, series: Vec<Series>) -> Self {
        Self { x_label: "time (s)", y_label, is_log: false, series }
    }

    fn can_show(&self, (x, y): (f64, f64)) -> bool {
        x.abs() < 1e100 && y.abs() < 1e100 && (!self.is_log || x > 0.0 && y > 0.0)
    }

    fn range(&self, coordinate: fn(&(f64, f64)) -> f64, margin: f64) -> Range<f64> {
        let all_wild = self.series.iter().all(|series| series.is_wild);
        let points = self.series.iter().filter(|series| all_wild || !series.is_wild).flat_map(|series| &series.points);
        let values = points.filter(|&&point| self.can_show(point)).map(coordinate);
        let (low, high) =
            values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((1.0, 1.0));
        if self.is_log {
            return low / 1.5..high * 1.5;
        }
        let is_flat = high - low <= 1e-9 * high.abs().max(1e-9);
        let margin = if is_flat { 0.5 * high.abs().max(1.0) } else { margin * (high - low) };
        low - margin..high + margin
    }
}

pub fn write(mut file: PendingFile, title: &str, charts: &[Chart]) -> Result<(), WriteError> {
    let mut svg = String::new();
    draw_all(&mut svg, title, charts).map_err(|error| file.error(error))?;
    file.write(|out| out.write_all(svg.as_bytes()))?;
    file.commit()
}

/// XML has no way to write most control characters.
fn xml_text(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{FFFE}' | '\u{FFFF}'), " ")
}

/// Powers of ten within `range`, and their doubles and fivefolds if it is narrow.
fn round_values(range: &Range<f64>) -> Vec<f64> {
    let decades = range.start.log10().floor() as i32..=range.end.log10().floor() as i32;
    let factors: &[f64] = if range.end / range.start < 1e3 { &[1.0, 2.0, 5.0] } else { &[1.0] };
    let values = decades.flat_map(|decade| factors.iter().map(move |factor| factor * 10f64.powi(decade)));
    values.filter(|value| range.contains(value)).collect()
}

/// As many figures as a tick has, since a narrow range far from zero needs more than three.
fn rounded(value: f64) -> String {
    let plain = (value as f32).to_string();
    if value.abs() < 1e-15 {
        "0".into()
    } else if plain.len() <= 8 {
        plain
    } else {
        brief(value)
    }
}

fn rgb([red, green, blue]: [u8; 3]) -> RGBColor {
    RGBColor(red, green, blue)
}

fn draw_all(svg: &mut String, title: &str, charts: &[Chart]) -> Drawn {
    let mut legend: Vec<&Series> = Vec::new();
    for series in charts.iter().flat_map(|chart| &chart.series) {
        if legend.iter().all(|known| (&known.label, known.colour) != (&series.label, series.colour)) {
            legend.push(series);
        }
    }
    let (rows, width) = (charts.len().div_ceil(2), 2 * CHART_SIZE.0);
    let header_height = TITLE_HEIGHT + LEGEND_ROW_HEIGHT * legend.len().div_ceil(4) as u32;
    let page = SVGBackend::with_string(svg, (width, header_height + rows as u32 * CHART_SIZE.1)).into_drawing_area();
    page.fill(&WHITE)?;
    page.draw(&Text::new(xml_text(title), (20, 12), (FONT, 22)))?;
    for (index, series) in (0..).zip(legend) {
        let (x, y) =
            (20 + index % 4 * (width as i32 - 40) / 4, (TITLE_HEIGHT as i32) + index / 4 * LEGEND_ROW_HEIGHT as i32);
        page.draw(&Rectangle::new([(x, y + 4), (x + 22, y + 9)], rgb(series.colour).filled()))?;
        page.draw(&Text::new(xml_text(&series.label), (x + 30, y), (FONT, 16)))?;
    }
    for (area, chart) in page.split_vertically(header_height).1.split_evenly((rows, 2)).iter().zip(charts) {
        // Room in which to see a wild series leave.
        let room = if chart.series.iter().any(|series| series.is_wild) { 0.4 } else { 0.06 };
        let (x, y) = (chart.range(|point| point.0, 0.0), chart.range(|point| point.1, room));
        if chart.is_log {
            let ticks = round_values(&x);
            draw(area, chart, x.log_scale().with_key_points(ticks), y.clone().log_scale(), y)?;
        } else {
            draw(area, chart, x, y.clone(), y)?;
        }
    }
    page.present()
}

fn draw<X, Y>(area: &Area, chart: &Chart, x: X, y: Y, shown: Range<f64>) -> Drawn
where
    X: AsRangedCoord<Value = f64, CoordDescType: ValueFormatter<f64>>,
    Y: AsRangedCoord<Value = f64, CoordDescType: ValueFormatter<f64>>,
{
    let mut plot =
        ChartBuilder::on(area).margin(16).x_label_area_size(40).y_label_area_size(72).build_cartesian_2d(x, y)?;
    let tick = |value: &f64| if chart.is_log { brief(*value) } else { rounded(*value) };
    (plot.configure_mesh().max_light_lines(0).bold_line_style(BLACK.mix(0.08)).x_labels(8).y_labels(8))
        .x_label_formatter(&tick)
        .y_label_formatter(&tick)
        .label_style((FONT, 14))
        .axis_desc_style((FONT, 16))
        .x_desc(chart.x_label)
        .y_desc(chart.y_label)
        .draw()?;
    let span = plot.x_range();
    for series in &chart.series {
        let mut points: Vec<(f64, f64)> =
            series.points.iter().copied().filter(|&point| chart.can_show(point)).collect();
        // A wild series ends where it first leaves the chart.
        let fits =
            |&(x, y): &(f64, f64)| (shown.start..=shown.end).contains(&y) && (span.start..=span.end).contains(&x);
        points.truncate(points.iter().position(|point| !fits(point)).map_or(points.len(), |first_out| first_out + 1));
        let colour = rgb(series.colour);
        plot.draw_series(LineSeries::new(points.iter().copied(), colour.stroke_width(2)))?;
        if chart.is_log {
            plot.draw_series(points.iter().map(|&point| Circle::new(point, 3, colour.filled())))?;
        }
    }
    Ok(())
}
