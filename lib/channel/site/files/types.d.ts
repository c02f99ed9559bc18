// Leaflet, which a page loads only if the broker has tiles.
declare const L: any;
