/** The built-in picture: a balloon over hills, with smooth areas and sharp edges for filters to find. */

type Pen = OffscreenCanvasRenderingContext2D;

export const LANDSCAPE = { width: 800, height: 500 };

const RIDGES = [
  { color: "#a889b8", level: 300, height: 60, pace: 0.011 },
  { color: "#626ca3", level: 350, height: 42, pace: 0.008 },
  { color: "#2f6a72", level: 410, height: 22, pace: 0.006 },
  { color: "#173f43", level: 465, height: 14, pace: 0.004 },
];
const TREES = [40, 85, 122, 560, 640, 690, 752];
const STRIPES = ["#d7263d", "#fff3d6", "#f49d1a", "#1b6ca8"];

export function drawLandscape(pen: Pen): void {
  const sky = pen.createLinearGradient(0, 0, 0, 340);
  sky.addColorStop(0, "#3d78c2");
  sky.addColorStop(0.6, "#b7c9e6");
  sky.addColorStop(1, "#ffc98f");
  pen.fillStyle = sky;
  pen.fillRect(0, 0, LANDSCAPE.width, LANDSCAPE.height);
  fillEllipse(pen, "#fffbe8", 610, 215, 58, 58);
  for (const ridge of RIDGES) drawRidge(pen, ridge);
  for (const x of TREES) drawTree(pen, x, 70 + ((x * 7) % 50));
  drawBalloon(pen, 240, 135, 88);
  drawBalloon(pen, 450, 90, 34);
}

function fillEllipse(
  pen: Pen,
  color: string,
  x: number,
  y: number,
  across: number,
  down: number,
): void {
  pen.fillStyle = color;
  pen.beginPath();
  pen.ellipse(x, y, across, down, 0, 0, 2 * Math.PI);
  pen.fill();
}

function drawRidge(pen: Pen, { color, level, height, pace }: (typeof RIDGES)[number]): void {
  pen.fillStyle = color;
  pen.beginPath();
  pen.moveTo(0, LANDSCAPE.height);
  for (let x = 0; x <= LANDSCAPE.width; x += 4) {
    const phase = x * pace + level;
    const rise = 0.7 - Math.abs(Math.sin(phase)) + 0.25 * Math.sin(3.7 * phase);
    pen.lineTo(x, level - height * rise);
  }
  pen.lineTo(LANDSCAPE.width, LANDSCAPE.height);
  pen.fill();
}

function drawTree(pen: Pen, x: number, height: number): void {
  pen.fillStyle = "#081c20";
  for (const tier of [0.55, 0.8, 1]) {
    const top = LANDSCAPE.height - height * tier - 20;
    const spread = height * (0.45 - 0.28 * tier);
    pen.fill(new Path2D(`M${x} ${top}l${spread} ${height * 0.55}h${-2 * spread}z`));
  }
  pen.fillRect(x - 3, LANDSCAPE.height - 30, 6, 30);
}

/** Drawn with a radius of 1, and each stripe as a narrower copy of the envelope. */
function drawBalloon(pen: Pen, x: number, y: number, radius: number): void {
  pen.save();
  pen.transform(radius, 0, 0, radius, x, y);
  pen.fillStyle = "#4a2c17";
  pen.fill(new Path2D("M-.2 1.3h.03l.05.3h.24l.05-.3h.03l-.06.52h-.28z"));
  for (const [index, color] of STRIPES.entries()) {
    const half = Math.cos((index * Math.PI) / 7.2);
    const neck = 0.22 * half;
    pen.fillStyle = color;
    pen.fill(
      new Path2D(
        `M${-half} 0A${half} 1 0 0 1 ${half} 0C${half} .6 ${neck} 1 ${neck} 1.35H${-neck}C${-neck} 1 ${-half} .6 ${-half} 0`,
      ),
    );
  }
  pen.restore();
}
